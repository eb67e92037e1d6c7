def row_files(task, suffix):
    return [f"{RESULTS}/{task}/{name}{suffix}" for name in PLAN.rows[task]]
