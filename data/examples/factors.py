"""A data set's own grader: any proper divisor is right, not only the one in `answer`."""

import re


def grade(gold: str, response: str, item: dict) -> bool | str:
    boxed = re.findall(r"\\boxed\{([^{}]*)\}", response)
    if not boxed:
        return "no_answer"
    if not re.fullmatch(r"\s*[0-9]{1,20}\s*", boxed[-1]):
        return "undecided"
    divisor, number = int(boxed[-1]), item["columns"]["n"]
    return 1 < divisor < number and number % divisor == 0
