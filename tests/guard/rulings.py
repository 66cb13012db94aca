def summary(objections):
    """`accept`, or the severest ruling with its kinds, such as `reject skips-test`."""
    if not objections:
        return "accept"
    ruling = objections[0].ruling
    return " ".join([ruling, *sorted({o.kind for o in objections if o.ruling is ruling})])
