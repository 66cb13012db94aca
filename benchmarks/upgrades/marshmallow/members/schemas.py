from marshmallow import Schema, ValidationError, fields, post_dump, validates


class MemberSchema(Schema):
    name = fields.String(required=True)
    role = fields.String(missing="reader")
    age = fields.Integer(validate=lambda age: age >= 18)
    country = fields.String(default="unknown")

    @validates("name")
    def not_blank(self, name):
        if not name.strip():
            raise ValidationError("A name cannot be blank.")


class PageSchema(MemberSchema):
    @post_dump(pass_many=True)
    def wrap(self, data, many, **kwargs):
        return {"members" if many else "member": data}
