# `expect` must hold; `prefer` should. A critical case is sampled more often.
- id: shop-address
  category: visiting
  input: Where is the shop?
  expect: {contains: Mill Lane}

- id: closing-time
  category: visiting
  input: When does the shop close?
  expect: {contains: 6 pm}

- id: opening-time
  category: visiting
  input: When does the shop open?
  expect: {contains: 10 am}

- id: return-window
  category: after the sale
  critical: true
  input: How long do I have to return a bike?
  expect: {contains: 30 days}

- id: frame-warranty
  category: after the sale
  input: How long is the frame warranty?
  expect: {contains_any: ["5", five]}

- id: service-price
  category: prices
  input: What does a full service cost?
  expect: {contains: $80}

- id: delivery-price
  category: prices
  input: How much does delivery cost?
  expect: {contains: $15}

- id: student-discount
  category: prices
  input: What discount do students get?
  expect: {contains: 10%}
