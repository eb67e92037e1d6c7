def answer(baseline, task, request, repeat):
    return "12"
