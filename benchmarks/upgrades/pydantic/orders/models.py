from pydantic import BaseModel, Field, root_validator, validator


class Line(BaseModel):
    sku: str = Field(regex=r"^[A-Z]{3}-\d+$")
    quantity: int = Field(gt=0)
    cents: int


class Order(BaseModel):
    lines: list[Line]
    coupon: str | None
    discount: int = 0

    @validator("coupon")
    def upper_case(cls, coupon):
        return coupon and coupon.upper()

    @root_validator
    def discount_needs_a_coupon(cls, values):
        if values.get("discount") and not values.get("coupon"):
            raise ValueError("a discount needs a coupon")
        return values

    def total(self):
        return sum(line.quantity * line.cents for line in self.lines) - self.discount
