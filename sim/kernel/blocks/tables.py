"""Finding the row of a table."""

from forklore.sim.kernel.machine import hand_over, numbers


def row_for(total: int, spans: int, count: int, rest: int) -> int:
    """Each span is its lowest total, its highest and its row. With no `rest`, that is -1."""
    if rest < 0:
        total = min(max(total, numbers[spans]), numbers[spans + 3 * count - 2])
    for at in range(count):
        if total >= numbers[spans + 3 * at] and total <= numbers[spans + 3 * at + 1]:
            return numbers[spans + 3 * at + 2]
    if rest < 0:
        hand_over()
    return rest


def by_weight(left: int, weights: int) -> int:
    row = 0
    while left >= numbers[weights + row]:
        left -= numbers[weights + row]
        row += 1
    return row
