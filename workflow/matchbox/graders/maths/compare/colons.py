"""What colons write: a ratio, or a time of day."""

from matchbox.graders.maths.tree import Node, quotient

_HOUR = 3600


def as_quotients(ratio: Node) -> Node:
    """Each term over the last. A ratio of two terms is then a fraction."""
    if ratio.kind != "ratio":
        return ratio
    *terms, last = ratio.args
    quotients = tuple(quotient(term, last) for term in terms)
    return quotients[0] if len(quotients) == 1 else Node("proportion", quotients)


def is_clock(node: Node) -> bool:
    """4:25 p.m. and 4:05 are surely times. 4:25 may be a ratio."""
    is_padded = node.kind == "ratio" and any(arg.text[:1] == "0" != arg.text for arg in node.args)
    return node.kind == "clock" or (is_padded and bool(times_of_day(node)))


def times_of_day(node: Node) -> set[int]:
    """The seconds after midnight that it may mean: two values, if it is silent on a.m. or p.m."""
    parts = node.args if node.kind in ("clock", "ratio") else (node,)
    if len(parts) > 3 or not all(part.is_whole_number for part in parts):
        return set()
    hour, minute, second, *_ = (*(int(part.text) for part in parts), 0, 0)
    if hour > 24 or max(minute, second) > 59 or any(len(part.text) != 2 for part in parts[1:]):
        return set()
    hours = {hour}
    if hour <= 12 and node.text in ("am", "pm"):
        hours = {hour % 12 + 12 * (node.text == "pm")}
    elif hour <= 12 and parts[0].text[0] != "0":
        hours = {hour % 12, hour % 12 + 12}
    return {hour * _HOUR + minute * 60 + second for hour in hours}


def same_time(a: Node, b: Node) -> bool:
    """16:25 is 4:25 p.m., but it is not 4:25: they could be durations."""
    if "clock" in (a.kind, b.kind):
        return bool(times_of_day(a) & times_of_day(b))
    hours = {int((node.args or [node])[0].text) for node in (a, b) if times_of_day(node)}
    return len(hours) == 1 and bool(times_of_day(a) & times_of_day(b))
