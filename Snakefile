# generate -> sample -> select -> render -> requests \
# (or the release)                                    evaluate -> score -> leaderboard -> report
# ArXiv-Math problems -> select ----------> requests /


include: "workflow/rules/common.smk"


rule all:
    default_target: True
    input:
        f"{RESULTS}/leaderboard.md",
        f"{RESULTS}/report.html",


if "mathsticks" in CONFIG.benchmarks:

    include: "workflow/rules/mathsticks.smk"


if "arxivmath" in CONFIG.benchmarks:

    include: "workflow/rules/arxivmath.smk"


include: "workflow/rules/evaluate.smk"
include: "workflow/rules/report.smk"
