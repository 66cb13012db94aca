import pytest

from orders.export import as_json, required_columns
from orders.models import Line, Order

LINE = {"sku": "TEA-1", "quantity": 2, "cents": 300}


def test_an_order_needs_no_coupon():
    assert Order(lines=[LINE]).total() == 600


def test_a_coupon_is_kept_in_upper_case():
    order = Order(lines=[LINE], coupon="spring", discount=50)
    assert (order.coupon, order.total()) == ("SPRING", 550)


def test_a_discount_needs_a_coupon():
    with pytest.raises(ValueError, match="needs a coupon"):
        Order(lines=[LINE], discount=50)


def test_a_malformed_sku_is_refused():
    with pytest.raises(ValueError, match="sku"):
        Line(**LINE | {"sku": "tea"})


def test_every_column_is_required():
    assert required_columns() == ["sku", "quantity", "cents"]


def test_json_has_sorted_keys():
    assert as_json(Order(lines=[])) == '{"coupon": null, "discount": 0, "lines": []}'
