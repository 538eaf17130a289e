import weakref

from lidwatch.core.utils import cache_per_object


class Thing:
    pass


def test_a_result_is_computed_once_for_each_object_and_freed_with_it():
    get = cache_per_object(lambda _: Thing())
    one, other = Thing(), Thing()
    assert get(one) is get(one) is not get(other)
    result = weakref.ref(get(one))
    del one
    assert result() is None
