import pytest

from library.reports import count, is_set_up
from library.store import Store


@pytest.fixture
def store(tmp_path):
    store = Store(f"sqlite:///{tmp_path}/books.db")
    store.add("Rivers", 2004)
    store.add("Hills", 1998)
    return store


def test_titles_come_oldest_first(store):
    assert store.titles() == ["Hills", "Rivers"]


def test_a_removed_book_stays_removed(store):
    store.remove("Hills")
    assert count(store) == 1


def test_a_new_store_is_set_up(store):
    assert is_set_up(store)
