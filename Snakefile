# generate -> sample -> select -> render \
#                                         requests -> evaluate -> score -> leaderboard -> report
# a data set -> select ------------------/


include: "workflow/rules/common.smk"
include: "workflow/rules/mathsticks.smk"
include: "workflow/rules/datasets.smk"
include: "workflow/rules/evaluate.smk"
include: "workflow/rules/score.smk"
include: "workflow/rules/report.smk"
include: "workflow/rules/hooks.smk"


# Every file, since Snakemake rebuilds a deleted one only if it is asked for.
rule all:
    default_target: True
    input:
        rules.report.output,
        rules.tables.output,
        PLAN.files(),
        ALSO_WANTED,
