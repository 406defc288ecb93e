import gc
import weakref

from support.rules import rules_of


def test_rules_that_are_done_with_are_freed():
    def rules(days):
        return rules_of(f"days = {days}\ncounters.a.max = 3\nuntil = 'day > counters.a.max'")

    first = weakref.ref(rules(1))
    for days in range(2, 70):  # the caches keep the latest few
        rules(days)
    gc.collect()
    assert first() is None
