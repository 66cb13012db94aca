from orders.models import Line


def required_columns():
    return [name for name, field in Line.__fields__.items() if field.required]


def as_json(order):
    return order.json(sort_keys=True)
