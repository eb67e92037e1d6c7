# Every key is explained in README.md beside this file in the repository.
# `--configfile other.yaml` overlays these. Relative paths start at the working directory.

results: results
store: data/responses # paid answers: back this folder up
benchmarks: null # mathsticks, arxivmath and every data set; or a list of names
repeats: 1
limit: null # items per benchmark, spread evenly over levels or subsets
retry: {attempts: 6, idle_timeout_s: 600}

models:
  - {name: pixel-solver, baseline: pixel-solver}
  - {name: random, baseline: random}
  # - name: my-model
  #   model: gpt-5.4 # the API's id for it; defaults to name
  #   provider: OpenAI GPT
  #   base_url: https://api.openai.com/v1
  #   api_key_env: OPENAI_API_KEY # the variable that holds the key; null for no key
  #   params: {reasoning_effort: high}
  #   concurrency: 16
  #   price: {input: 1.00, output: 10.00} # dollars per million tokens: enter your provider's
  #   budget_usd: 20

mathsticks:
  source: generated # or release, or a file of puzzles
  release_dir: null # a copy of the release; null downloads it
  prompt: own # or release, or the path of a template
  scoring: board # or published
  regimes: [visual] # and text, read, symbolic
  seed: 2026
  pool_per_level: 100
  # per_level: 25 # asked from each level; a puzzle file is asked whole unless this is set
  import_results: [] # files or folders of <model>.json or .jsonl, or the word release

arxivmath:
  source: sample # our own sample problems; hub gives ArXiv-Math; or a file or folder
  subsets: null # e.g. [arxiv/december]
  import_results: []

datasets: # your own sets, by name; data/examples/ has one for each grader
  # geometry:
  #   source: data/geometry.csv
  #   grader: boxed # or choice, exact, package.module:function

# judge: {name: judge, model: gpt-5.4} # decides what the rules leave undecided
# overrides: data/overrides.csv # your corrections; `matchbox review` starts the file
