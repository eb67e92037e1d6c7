# One small data set for each grader. From the folder that holds data/:
#   matchbox run --configfile data/examples/examples.yaml

benchmarks: [counting, shapes, spelling, factors]

datasets:
  counting: # boxed, the default: any equivalent form of the gold counts
    source: data/examples/counting.jsonl
    slices: [difficulty]

  shapes:
    source: data/examples/shapes.csv
    grader: choice
    columns: {id: No, problem: Question, answer: Label, subset: Topic, choices: Options, image: Figure}

  spelling:
    source: data/examples/spelling.csv
    grader: exact
    prompt: data/examples/spelling.txt

  factors: # several answers are right, so a function checks them
    source: data/examples/factors.jsonl
    grader: data.examples.factors:grade
