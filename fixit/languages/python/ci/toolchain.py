"""Python's side of the `Toolchain` protocol."""

from fixit.languages.python.ci import commands, image, offline


class PythonToolchain:
    role = staticmethod(commands.role)
    offline = staticmethod(offline.offline)
    in_image = staticmethod(image.in_image)
    recipe = staticmethod(image.recipe)
