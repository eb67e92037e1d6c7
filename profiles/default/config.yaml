# Snakemake applies this profile by itself.

# A run that was killed needs no unlock step: the workflow holds a lock that dies with it.
nolock: true
rerun-incomplete: true

# Bad input in one branch does not hold up the other.
keep-going: true

# Compare inputs by content, so that touching a file reruns nothing.
max-checksum-file-size: 200MB

# No limit, as rules/hooks.smk reads it. The default one delays each exit by a second.
max-jobs-per-timespan: 100/0s

# Jobs are few and alike, so a solver would take longer than it saves.
scheduler: greedy
