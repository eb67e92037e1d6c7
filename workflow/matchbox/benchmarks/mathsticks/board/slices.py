"""The kinds of puzzle by which scores are broken down, beside the level."""

KEY_SLICES = ("moves", "multiplicity", "operator_change")


def key_slices(one_move: int, two_move: int, sign_changes: int) -> dict[str, str]:
    """Label a puzzle by how many of its solutions take one move, take two, and change the sign."""
    total = one_move + two_move
    moves = "two" if not one_move else "one" if not two_move else "one or two"
    multiplicity = "unique" if total == 1 else "multiple"
    change = "never" if not sign_changes else "required" if sign_changes == total else "optional"
    return dict(zip(KEY_SLICES, (moves, multiplicity, change), strict=True))
