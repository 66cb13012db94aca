from marshmallow import Schema, fields


class QuerySchema(Schema):
    text = fields.String(required=True, description="What to look for")
    limit = fields.Integer(missing=20)


def help_for(name):
    return QuerySchema().fields[name].metadata.get("description")
