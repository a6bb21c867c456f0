# What release 0.1 (commit da70aa6) offered; surface.py explains the notation. Never regenerate it.
# A section that starts with "$" is a command, with its exit code and the keys of its --json.
signatures:
  promptward: Blame Check Comparison Coverage Finding InputError LoadedPrompt PromptwardError ReviewQueue
    Run blame blame_async accept case_history check_spring compare compare_async estimate estimate_mutate
    demo import_log check_dify diff_dify downgrade_dify stage_dify import_promptfoo init grow lint
    load_prompt mutate mutate_async estimate_matrix matrix prune open_sandbox report review_queue
    run run_async schema shadow shadow_async stages versions
  Finding: 0:status status 1:reason reason=''
  Check.check: async 0:self self 1:trace trace 2:context context
  Check.prepared: 0:self self 1:setup setup
  LoadedPrompt.messages: 0:self self 1:input input 2:context context=None
  LoadedPrompt.request: 0:self self 1:input input 2:context context=None
  ReviewQueue.add_to_suite: 0:self self 1:item item 2:expect expect=None
  ReviewQueue.agreement: 0:self self
  ReviewQueue.export_sheet: 0:self self 1:path path lang=None
  ReviewQueue.grade: 0:self self 1:item item 2:grade grade reason='' failure=None accept=False
  ReviewQueue.import_sheet: 0:self self 1:path path
  ReviewQueue.reviews: 0:self self
  ReviewQueue.waiting: 0:self self
  blame: 0:old old 1:new new=None prompt=None patch=None suite=None prompt_name=None cases=None group=None
    id=None category=None kind=None tag=None failed=None faults=None mode=None model=None concurrency=None
    repeat=None budget=None max_calls=None scheduler=None workers=None progress=None
  blame_async: async 0:old old 1:new new=None prompt=None patch=None suite=None prompt_name=None cases=None
    group=None id=None category=None kind=None tag=None failed=None faults=None mode=None model=None
    concurrency=None repeat=None budget=None max_calls=None scheduler=None workers=None progress=None
  accept: 0:run run='latest' force=False suite=None
  case_history: 0:case case last=None suite=None
  check_spring: 0:folder folder key cases=None profile=None intended=None syntax='braces' encoding=None
    suite=None
  compare: 0:old old 1:new new=None prompt=None gate=None suite=None prompt_name=None cases=None group=None
    id=None category=None kind=None tag=None failed=None faults=None mode=None model=None concurrency=None
    repeat=None budget=None max_calls=None scheduler=None workers=None progress=None
  compare_async: async 0:old old 1:new new=None prompt=None gate=None suite=None prompt_name=None
    cases=None group=None id=None category=None kind=None tag=None failed=None faults=None mode=None
    model=None concurrency=None repeat=None budget=None max_calls=None scheduler=None workers=None
    progress=None
  estimate: 0:new new=None old=None prompt=None gate=None suite=None prompt_name=None cases=None group=None
    id=None category=None kind=None tag=None failed=None faults=None mode=None model=None concurrency=None
    repeat=None budget=None max_calls=None scheduler=None workers=None progress=None
  estimate_mutate: 0:prompt prompt=None suite=None prompt_name=None cases=None group=None id=None
    category=None kind=None tag=None failed=None faults=None mode=None model=None concurrency=None
    repeat=None budget=None max_calls=None scheduler=None workers=None progress=None
  demo: ''
  import_log: 0:log log 1:out out=None limit=50 seed=0 suite=None prompt_name=None cases=None json=None
    field=None pattern=None only=None encoding=None
  check_dify: 0:file file version=None
  diff_dify: 0:old old 1:new new
  downgrade_dify: 0:file file 1:out out version
  stage_dify: 0:file file old=None version=None after_load=None after_each=None suite=None prompt_name=None
    cases=None group=None id=None category=None kind=None tag=None failed=None faults=None mode=None
    model=None concurrency=None repeat=None budget=None max_calls=None scheduler=None workers=None
    progress=None
  import_promptfoo: 0:config config 1:out out=None
  init: 0:folder folder='.' example='knowledge-base'
  grow: 0:out out=None methods=() seed=0 suite=None prompt_name=None cases=None group=None id=None
    category=None kind=None tag=None failed=None faults=None mode=None model=None concurrency=None
    repeat=None budget=None max_calls=None scheduler=None workers=None progress=None
  lint: 0:prompt prompt=None cases=None suite=None
  load_prompt: 0:path path=None suite=None prompt_name=None
  mutate: 0:prompt prompt=None min_coverage=0.0 draft=None suite=None prompt_name=None cases=None
    group=None id=None category=None kind=None tag=None failed=None faults=None mode=None model=None
    concurrency=None repeat=None budget=None max_calls=None scheduler=None workers=None progress=None
  mutate_async: async 0:prompt prompt=None min_coverage=0.0 draft=None suite=None prompt_name=None
    cases=None group=None id=None category=None kind=None tag=None failed=None faults=None mode=None
    model=None concurrency=None repeat=None budget=None max_calls=None scheduler=None workers=None
    progress=None
  estimate_matrix: 0:prompts prompts=() 1:models models=() suite=None prompt_name=None cases=None
    group=None id=None category=None kind=None tag=None failed=None faults=None mode=None model=None
    concurrency=None repeat=None budget=None max_calls=None scheduler=None workers=None progress=None
  matrix: 0:prompts prompts=() 1:models models=() suite=None prompt_name=None cases=None group=None
    id=None category=None kind=None tag=None failed=None faults=None mode=None model=None concurrency=None
    repeat=None budget=None max_calls=None scheduler=None workers=None progress=None
  prune: keep=20 delete=False suite=None
  open_sandbox: mode=None port=0 fault=None fault_call=None suite=None watch=None
  report: 0:result result='latest' 1:path path=None kind=None lang=None suite=None
  review_queue: 0:result result=None sample=5 seed=0 blind=False author=None suite=None cases=None
  run: 0:prompt prompt=None retry_failed=0 suite=None prompt_name=None cases=None group=None id=None
    category=None kind=None tag=None failed=None faults=None mode=None model=None concurrency=None
    repeat=None budget=None max_calls=None scheduler=None workers=None progress=None
  run_async: async 0:prompt prompt=None retry_failed=0 suite=None prompt_name=None cases=None group=None
    id=None category=None kind=None tag=None failed=None faults=None mode=None model=None concurrency=None
    repeat=None budget=None max_calls=None scheduler=None workers=None progress=None
  schema: 0:kind kind='suite'
  shadow: 0:log log 1:prompt prompt=None segment_by=None sample=None seed=0 staging=False webhook=None
    lang=None field=None pattern=None only=None encoding=None suite=None prompt_name=None cases=None
    mode=None model=None concurrency=None budget=None max_calls=None scheduler=None workers=None progress=None
  shadow_async: async 0:log log 1:prompt prompt=None segment_by=None sample=None seed=0 staging=False
    webhook=None lang=None field=None pattern=None only=None encoding=None suite=None prompt_name=None
    cases=None mode=None model=None concurrency=None budget=None max_calls=None scheduler=None workers=None
    progress=None
  stages: 0:names names=('mock','replay','live') old=None prompt=None after_each=None suite=None prompt_name=None
    cases=None group=None id=None category=None kind=None tag=None failed=None faults=None mode=None
    model=None concurrency=None repeat=None budget=None max_calls=None scheduler=None workers=None
    progress=None
  versions: last=None suite=None
results:
  Blame: calls comparison culprits edits exit_code id mode passages repair unexplained warnings
  Check: check prepared
  Comparison: calls cases exit_code growth id mode new old reasons regressions segments verdict warnings
  Coverage: calls drafts exit_code id minimum mode passages rules share version warnings
  Finding: reason status
  LoadedPrompt: base_url messages model request version
  ReviewQueue: add_to_suite agreement author blind export_sheet grade import_sheet items reviews waiting
  Run: calls cases created exit_code gate group id left_out mode policy version warnings
  case_history: change failed_checks output passes run samples status
  check_dify: exit_code findings notes warnings
  check_spring: differences exit_code findings notes profiles warnings
  diff_dify: changes exit_code findings notes warnings
  estimate: calls notes
  grow: cases exit_code path warnings
  import_log: cases exit_code path requests summary uncovered warnings
  import_promptfoo: assertions cases converted exit_code files findings notes summary warnings
  lint: cases exit_code kinds problems wanted
  matrix: calls cells exit_code models prompts runs
  prune: comparisons note recordings runs size
  stage_dify: exit_code load stages
  stages: name result status
  versions: baseline cases commit cost created edited errors group id label latency mode model pass_rate
    passed regressions spent verdict version wording
  Blame.calls: add cost currency live mocked replayed shared tokens
  Blame.culprits: cases edit joint_cases number together_with
  Blame.edits: new_text old_text part where
  Blame.passages: spans title
  Blame.repair: command comparison kept lost patch prompt
  Comparison.cases: always_fails case change checks contrast holds id new old severity tally
  Comparison.growth: high limit low name new old ratio
  Comparison.reasons: all_facts cases code facts text verdict wording
  Comparison.segments: alarm better different finding name requests sampled worse
  Coverage.rules: cases drafted estimated guarded status text tokens where
  Coverage.version: commit edited every_prompt label prompt prompts replaced_model
  ReviewQueue.add_to_suite: case listed path what
  ReviewQueue.agreement: checks disagreements judge
  ReviewQueue.import_sheet: accepted answer author automatic case failure grade input output overrules
    passes reason time
  ReviewQueue.waiting: answer automatic case letter other run sample traffic why
  Run.cases: acceptance awaits_review case cost id output passes reviews samples score status typical
  Run.gate: alpha critical_samples drift limits max_minor max_pairs method min_pass_rate minor_drop
    naming_calls rates repeat
  check_dify.findings: code message part where
  check_spring.differences: intended name values
  check_spring.profiles: active name options prompts setting
  grow.cases: attack category checks context critical fault history id input kind min_grade mock pad
    plant prompt review reworded skip steps stimulus tags talk tool_results turns variables variant_of
    vars where wordings
  lint.problems: case code level message where
  versions.cost: amount currency
  Blame.edits.where: file line
  Blame.passages.spans: mark old_text text
  Blame.repair.prompt: includes max_steps model schema script system tools truncate user version wording
  Comparison.cases.contrast: answered check_calls checks draw failed_checks failure grade rates review
    status trace
  ReviewQueue.agreement.checks: agreed too_lenient too_strict total
  ReviewQueue.import_sheet.automatic: checks failed grade judge min_grade
  Run.gate.limits: calls cost input_tokens latency length output_tokens
  check_spring.profiles.options: value where
  grow.cases.checks: label level name options turn
  grow.cases.fault: call kind shorthand
  grow.cases.mock: after reply shorthand system tools when
  grow.cases.plant: place text
  grow.cases.tool_results: args content python
  grow.cases.turns: context input
  Blame.repair.prompt.includes: syntax text where
  Blame.repair.prompt.model: api_key_env base_url extra frequency_penalty headers max_completion_tokens
    max_tokens name over parameters presence_penalty provider reasoning_effort response_format retries
    rpm seed shorthand stop stream temperature timeout top_p tpm
  Blame.repair.prompt.script: lines named remembers using
  Blame.repair.prompt.tools: description name parameters
  Blame.repair.prompt.truncate: keep_first max_tokens max_turns
  Comparison.cases.contrast.check_calls: cost model origin reply request role
  Comparison.cases.contrast.checks: label level name reason status
  Comparison.cases.contrast.draw: index seed_offset series
  Comparison.cases.contrast.failure: kind message
  Comparison.cases.contrast.trace: calls conduct cost halt latency messages output reply tool_calls
    turns usage wordings
  grow.cases.mock.tools: args name shorthand
  Blame.repair.prompt.script.lines: role template
  Comparison.cases.contrast.check_calls.reply: echo fingerprint finish latency message model reasoning
    recorded refusal text tool_calls usage
  Comparison.cases.contrast.check_calls.request: field_orders messages parameters tools
  Comparison.cases.contrast.trace.conduct: faults remote signals
  Comparison.cases.contrast.trace.halt: name reason
  Comparison.cases.contrast.trace.tool_calls: arguments id name
  Comparison.cases.contrast.trace.usage: cached input output reasoning
  Comparison.cases.contrast.trace.conduct.signals: by_rule confidence entities fallback intent route
commands:
  promptward: --version
  promptward demo: --html --json --junit --markdown --xlsx --csv --lang
  promptward init: argument0 --example --example=knowledge-base --example=support-zh --example=router
  promptward run: --prompt --cases --suite --prompt-name --group --id --category --kind --tag --failed
    --faults --mode --mode=mock --mode=replay --mode=auto --mode=live --model --concurrency --repeat
    --budget --max-calls --scheduler --workers --retry-failed --dry-run --watch --report-only --html
    --json --junit --markdown --xlsx --csv --lang
  promptward compare: --old --new --prompt --cases --suite --prompt-name --group --id --category --kind
    --tag --failed --faults --mode --mode=mock --mode=replay --mode=auto --mode=live --model --concurrency
    --repeat --budget --max-calls --scheduler --workers --gate --gate=evidence --gate=majority --dry-run
    --watch --strict --report-only --html --json --junit --markdown --xlsx --csv --lang
  promptward sandbox: --port --mode --mode=mock --mode=replay --mode=auto --mode=live --fault --fault=truncated
    --fault=empty --fault=mojibake --fault=prose --fault=wrong_shape --fault=rate_limit --fault=server_error
    --fault=timeout --fault-call --suite
  promptward lint: --prompt --cases --suite --strict --json
  promptward grow: -o --out --method --seed --cases --suite --prompt-name --group --id --category
    --kind --tag --failed --mode --mode=mock --mode=replay --mode=auto --mode=live --model --concurrency
    --budget --max-calls
  promptward schema: argument0 argument0=suite argument0=cases -o --out
  promptward accept: argument0 --force --suite
  promptward stages: argument0 --old --prompt --cases --suite --prompt-name --group --id --category
    --kind --tag --failed --faults --model --concurrency --repeat --budget --max-calls --scheduler
    --workers --strict --report-only --html --json --junit --markdown --xlsx --csv --lang
  promptward matrix: --prompt --model --cases --suite --prompt-name --group --id --category --kind
    --tag --failed --faults --mode --mode=mock --mode=replay --mode=auto --mode=live --concurrency
    --repeat --budget --max-calls --scheduler --workers --dry-run --json --html --lang
  promptward history: --id --last --json --html --prune --yes --suite --lang
  promptward report: argument0 --html --json --junit --markdown --xlsx --csv --lang --suite
  promptward review: argument0 --sample --seed --blind --author --export --import --status --port
    --no-browser --cases --suite --lang
  promptward blame: --old --new --prompt --cases --suite --prompt-name --group --id --category --kind
    --tag --failed --faults --mode --mode=mock --mode=replay --mode=auto --mode=live --model --concurrency
    --repeat --budget --max-calls --scheduler --workers --patch --html --json --lang
  promptward mutate: --prompt --cases --suite --prompt-name --group --id --category --kind --tag --failed
    --faults --mode --mode=mock --mode=replay --mode=auto --mode=live --model --concurrency --repeat
    --budget --max-calls --scheduler --workers --min-coverage --draft --dry-run --html --json --lang
  promptward import: argument0 -o --out --field --pattern --only --encoding --limit --seed --cases
    --suite --prompt-name --json
  promptward shadow: argument0 --prompt --segment-by --sample --seed --staging --webhook --field --pattern
    --only --encoding --cases --suite --prompt-name --mode --mode=mock --mode=replay --mode=auto --mode=live
    --model --concurrency --budget --max-calls --scheduler --workers --html --json --junit --markdown
    --xlsx --csv --lang
  promptward dify: ''
  promptward dify check: argument0 --for --json
  promptward dify diff: argument0 argument1 --json
  promptward dify downgrade: argument0 --to -o --out --json
  promptward dify stages: argument0 --old --for --cases --suite --prompt-name --group --id --category
    --kind --tag --failed --faults --model --concurrency --repeat --budget --max-calls --scheduler
    --workers --strict --html --json --junit --markdown --xlsx --csv --lang
  promptward spring: ''
  promptward spring check: argument0 --key --cases --suite --profile --intended --syntax --syntax=braces
    --syntax=angle --syntax=literal --encoding --json
file keys:
  (suite file): budget cases categories concurrency context_limit embeddings encoding expect gate
    groups judge max_calls mix mock model prefer prices prompt prompts rates security store target
    truncate vars yuan_per_dollar
  target: command dify http python
  python: args env function interpreter nonce timeout
  command: env json nonce run timeout
  http: body headers nonce output reports sandbox session timeout url version
  dify: api_key_env inputs mode nonce output stream timeout url version
  prompts: cases context_limit expect model prefer prompt security truncate vars
  model: api_key_env base_url extra frequency_penalty headers max_completion_tokens max_tokens name
    presence_penalty provider reasoning_effort response_format retries rpm seed stop stream temperature
    timeout top_p tpm
  expect: agree clean_text contains contains_any equals fields json judge language max_chars max_cost
    max_latency max_tokens max_words min_chars no_code_word no_leak not_contains not_regex python
    refuses regex reported schema similar skipped tools
  contains: case_sensitive count max_count min_count text whole_word width_sensitive
  contains_any: case_sensitive text whole_word width_sensitive
  not_contains: case_sensitive text whole_word width_sensitive
  equals: case_sensitive text trim width_sensitive
  regex: case_sensitive count max_count min_count pattern
  not_regex: case_sensitive pattern
  max_chars: limit per trim utf16
  min_chars: limit per trim utf16
  max_words: limit per
  max_tokens: limit
  max_latency: seconds
  max_cost: amount
  json: allow_fence valid
  schema: allow_fence schema
  fields: allow_fence by_path case_sensitive
  refuses: expected
  language: code
  clean_text: wanted
  no_leak: allow min_words secret
  similar: threshold to
  judge: api_key_env base_url extra frequency_penalty headers max_completion_tokens max_tokens min_grade
    name presence_penalty prompt provider reasoning_effort response_format retries rpm rubric seed
    stop stream temperature timeout top_p tpm
  tools: args calls forbid name ordered valid
  calls: args name
  agree: fields options same
  no_code_word: word
  reported: by_rule confident entities fallback intent route
  skipped: reason source
  prefer: agree clean_text contains contains_any equals fields json judge language max_chars max_cost
    max_latency max_tokens max_words min_chars no_code_word no_leak not_contains not_regex python
    refuses regex reported schema similar skipped tools
  truncate: keep_first max_tokens max_turns
  security: attacks critical enabled expect languages vars
  embeddings: api_key_env base_url extra frequency_penalty headers max_completion_tokens max_tokens
    name presence_penalty provider reasoning_effort response_format retries rpm seed stop stream temperature
    timeout top_p tpm
  categories: critical min_grade
  mix: adversarial boundary perturbed standard
  mock: after reply system tools when
  gate: alpha critical_samples drift limits max_minor max_pairs method min_pass_rate minor_drop naming_calls
    rates repeat
  limits: calls cost input_tokens latency length output_tokens
  groups: budget cases category failed id kind max_calls mode model tag
  prices: cached input output
  (cases file): $schema cases category context critical description expect fault history id input
    is_json kind max_length min_grade mock must_contain must_have must_not_contain must_not_have must_refuse
    name pad prefer question regex_match review scene skip tags test_cases tests tool_results turns
    variant_of vars version wordings
  turns: context expect input prefer
  fault: call kind
  must_contain: case_sensitive count max_count min_count text whole_word width_sensitive
  must_have: case_sensitive count max_count min_count text whole_word width_sensitive
  must_not_contain: case_sensitive text whole_word width_sensitive
  must_not_have: case_sensitive text whole_word width_sensitive
  max_length: limit per trim utf16
  regex_match: case_sensitive count max_count min_count pattern
  must_refuse: expected
  is_json: allow_fence valid
  cases: category context critical description expect fault history id input is_json kind max_length
    min_grade mock must_contain must_have must_not_contain must_not_have must_refuse name pad prefer
    question regex_match review scene skip tags tool_results turns variant_of vars wordings
  test_cases: category context critical description expect fault history id input is_json kind max_length
    min_grade mock must_contain must_have must_not_contain must_not_have must_refuse name pad prefer
    question regex_match review scene skip tags tool_results turns variant_of vars wordings
  tests: category context critical description expect fault history id input is_json kind max_length
    min_grade mock must_contain must_have must_not_contain must_not_have must_refuse name pad prefer
    question regex_match review scene skip tags tool_results turns variant_of vars wordings
$ run:
  $: calls cases exit_code format id metrics mode version warnings
  $.calls: cost currency live mocked replayed shared tokens
  $.version: label model
  $.metrics: rates
  $.cases: accepted category checks cost critical error id input kind output passes reviews samples
    score status variant_of
  $.cases.checks: level name passed reason status
  exit code: '0'
$ run --prompt new.md:
  $: calls cases exit_code format id metrics mode version warnings
  $.calls: cost currency live mocked replayed shared tokens
  $.version: label model
  $.metrics: rates
  $.cases: accepted category checks cost critical error id input kind output passes reviews samples
    score status variant_of
  $.cases.checks: level name passed reason status
  $.cases.reviews: accepted author automatic failure grade reason time
  exit code: '1'
$ run --prompt new.md --report-only:
  $: calls cases exit_code format id metrics mode version warnings
  $.calls: cost currency live mocked replayed shared tokens
  $.version: label model
  $.metrics: rates
  $.cases: accepted category checks cost critical error id input kind output passes reviews samples
    score status variant_of
  $.cases.checks: level name passed reason status
  $.cases.reviews: accepted author automatic failure grade reason time
  exit code: '0'
$ run --prompt absent.md:
  exit code: '2'
$ run --cases unrecorded.yaml --mode replay:
  $: calls cases exit_code format id metrics mode version warnings
  $.calls: cost currency live mocked replayed shared tokens
  $.version: label model
  $.metrics: rates
  $.cases: accepted category checks cost critical error id input kind output passes reviews samples
    score status variant_of
  $.cases.error: kind message
  exit code: '3'
$ run --cases skipped.yaml:
  $: calls cases exit_code format id metrics mode version warnings
  $.calls: cost currency live mocked replayed shared tokens
  $.version: label model
  $.metrics: rates
  $.cases: accepted category checks cost critical error id input kind output passes reviews samples
    score status variant_of
  $.cases.checks: level name passed reason status
  exit code: '4'
$ run --suite app.yaml:
  $: calls cases exit_code format id metrics mode version warnings
  $.calls: cost currency live mocked replayed shared tokens
  $.version: label model
  $.metrics: confusion entities models rates readiness
  $.metrics.rates: success
  $.metrics.rates.success: cases value
  $.metrics.models: mock-model
  $.metrics.models.mock-model: calls cost input_tokens output_tokens
  $.metrics.readiness: failures faults_not_reached replay replayable unknown without_fallback
  $.cases: accepted category checks cost critical error id input kind output passes reviews samples
    score status variant_of
  $.cases.checks: level name passed reason status
  exit code: '0'
$ compare --old old.md --new new.md:
  $: calls cases exit_code format growth id metrics mode new old reasons segments verdict warnings
  $.calls: cost currency live mocked replayed shared tokens
  $.reasons: cases code text verdict
  $.old: label model
  $.new: label model
  $.metrics: new old
  $.metrics.old: rates
  $.metrics.new: rates
  $.growth: high limit low name new old ratio
  $.cases: category change changed_checks critical id input kind new old severity variant_of
  $.cases.old: accepted checks cost error output passes reviews samples score status
  $.cases.old.checks: level name passed reason status
  $.cases.new: accepted checks cost error output passes reviews samples score status
  $.cases.new.checks: level name passed reason status
  $.cases.new.reviews: accepted author automatic failure grade reason time
  exit code: '1'
$ stages replay live --old new.md:
  $: calls cases exit_code format growth id metrics mode new old reasons segments verdict warnings
  $.calls: cost currency live mocked replayed shared tokens
  $.reasons: cases code text verdict
  $.old: label model
  $.new: label model
  $.metrics: new old
  $.metrics.old: rates
  $.metrics.new: rates
  $.growth: high limit low name new old ratio
  $.cases: category change changed_checks critical id input kind new old severity variant_of
  $.cases.old: accepted checks cost error output passes reviews samples score status
  $.cases.old.checks: level name passed reason status
  $.cases.old.reviews: accepted author automatic failure grade reason time
  $.cases.new: accepted checks cost error output passes reviews samples score status
  $.cases.new.checks: level name passed reason status
  exit code: '1'
$ lint --cases weak.yaml:
  $: cases format kinds problems wanted
  $.kinds: adversarial boundary perturbed standard
  $.wanted: adversarial boundary perturbed standard
  $.problems: case code level message where
  $.problems.where: file line
  exit code: '0'
$ matrix --prompt old.md --prompt new.md --mode replay:
  $: cells format models prompts
  $.cells: baseline cases commit cost created edited errors group id label latency mode model passed
    regressions spent verdict version wording
  $.cells.spent: amount currency
  exit code: '0'
$ history:
  $: format runs
  $.runs: baseline cases commit cost created edited errors group id label latency mode model passed
    regressions spent verdict version wording
  exit code: '0'
$ history --id shop:
  $: case format records
  $.records: change failed_checks output passes run samples status
  $.records.run: baseline cases commit cost created edited errors group id label latency mode model
    passed regressions spent verdict version wording
  exit code: '0'
$ blame --old old.md --new new.md:
  $: calls culprits edits exit_code format id mode regressed repair unexplained verdict warnings
  $.calls: cost currency live mocked replayed shared tokens
  $.culprits: cases edit file line new_text old_text part together_with
  $.repair: improvements_kept improvements_lost patch regressed text verdict
  $.edits: file line new_text old_text part
  exit code: '0'
$ mutate:
  $: calls coverage drafts exit_code format id min_coverage mode rules warnings
  $.calls: cost currency live mocked replayed shared tokens
  $.rules: cases drafted file guarded line status text tokens tokens_estimated
  exit code: '0'
$ import log.jsonl --out imported.yaml:
  $: added duplicates format known masked new omitted requests uncovered weighed
  exit code: '0'
$ shadow log.jsonl --prompt new.md:
  $: calls cases exit_code format growth id metrics mode new old reasons segments verdict warnings
  $.calls: cost currency live mocked replayed shared tokens
  $.reasons: cases code text verdict
  $.old: label model
  $.new: label model
  $.metrics: new old
  $.metrics.old: rates
  $.metrics.new: rates
  $.segments: alarm better different finding name requests sampled worse
  $.cases: category change changed_checks critical id input kind new old severity variant_of
  $.cases.old: accepted checks cost error output passes reviews samples score status
  $.cases.old.checks: level name passed reason status
  $.cases.new: accepted checks cost error output passes reviews samples score status
  $.cases.new.checks: level name passed reason status
  exit code: '3'
$ dify check b.yml:
  $: findings format notes warnings
  $.warnings: code message part where
  $.warnings.where: file line
  exit code: '0'
$ dify diff a.yml b.yml:
  $: changes findings format notes warnings
  $.changes: code message part where
  $.changes.where: file line
  exit code: '0'
$ dify downgrade a.yml --to 0.15.3 --out c.yml:
  $: changes findings format notes warnings
  $.changes: code message part where
  $.changes.where: file line
  exit code: '0'
$ dify stages a.yml --cases unrecorded.yaml:
  $: calls cases exit_code format id metrics mode version warnings
  $.calls: cost currency live mocked replayed shared tokens
  $.version: label model
  $.metrics: rates
  $.cases: accepted category checks cost critical error id input kind output passes reviews samples
    score status variant_of
  $.cases.checks: level name passed reason status
  exit code: '1'
$ spring check java --key app.prompt:
  $: differences findings format notes profiles warnings
  $.findings: code message part where
  $.findings.where: file line
  $.profiles: active name options prompts
  $.profiles.prompts: app.prompt
  $.profiles.prompts.app.prompt: value where
  $.profiles.prompts.app.prompt.where: file line
  $.differences: intended name values
  $.differences.values: default prod
  exit code: '1'
$ demo:
  $: calls cases exit_code format growth id metrics mode new old reasons segments verdict warnings
  $.calls: cost currency live mocked replayed shared tokens
  $.reasons: cases code text verdict
  $.old: label model
  $.new: label model
  $.metrics: new old
  $.metrics.old: rates
  $.metrics.new: rates
  $.growth: high limit low name new old ratio
  $.cases: category change changed_checks critical id input kind new old severity variant_of
  $.cases.old: accepted checks cost error output passes reviews samples score status
  $.cases.old.checks: level name passed reason status
  $.cases.new: accepted checks cost error output passes reviews samples score status
  $.cases.new.checks: level name passed reason status
  exit code: '0'
review routes:
  state: reviews checks judge disagreements
  grade: reviews checks judge disagreements
  finding: reviews checks judge disagreements added
recording keys:
  plain: c8dc8077bf01426f043923c8
  system: f54edb0b1b7a4314ec457ff0
  developer: fb4ee34b5d6ab5d5e062e1fc
  name: 056080ea0849d1f724305e55
  empty name: e4c17b868dca9bff79a36e6a
  unknown fields: 65e8b3320d0bcf1080c9f9ad
  empty content: 85cf4c08be6a593f0a896b11
  no parts: 85cf4c08be6a593f0a896b11
  one part: ecf9e2ed0247f6c320814493
  many parts: 03650131a90d02378850b3d6
  tools: 3fd8dabcc3f3baf288ea6829
  tool results: bb2043e03ec4fb28429304f2
  odd tool calls: 2cde6d8a0405df8517123945
  parameters: 406dd87b40b0e456a4e5a537
  streamed: c8dc8077bf01426f043923c8
  json object: 9127477c43785fb829e3eea2
  sorted schema: e53ca9d329ec8828c2a6ada4
  unsorted schema: 797695cd49661b568e13a194
