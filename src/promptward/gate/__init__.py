"""The gate: which samples to take, and what they prove. It does no I/O.

`decision.decide` asks for samples and rules on each case. `conclusion.conclude` then adds every
other reason for the verdict. These words mean the same throughout the package:

- subject: a case, with the outcomes of its samples so far.
- measure: something that a sample can fail, which is one check or the case as a whole.
- touched: the two sides send different requests for the case, so it may have changed.
- twins: cases that send the same request. They share replies, and count as one.
- screen: the first samples of every case. They pick the suspects, so they cannot prove a fall.
- fresh pair: an old and a new sample drawn after the screen. These prove or clear a suspect.
- sweep: one pair for every touched case, for a test of the suite as a whole.
- fall, rise: the new side does worse, or better, than the old.
- e-value: evidence of a change. From 1/alpha up, it is a proof at the error rate alpha.
- named: proven to have changed, and so listed in the verdict.
"""
