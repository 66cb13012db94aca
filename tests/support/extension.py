"""A package whose bug is in its C."""

from tests.support.model_server import block

C_PATH = "src/adder/_add.c"
C_SOURCE = """\
#include <Python.h>

static PyObject *add(PyObject *self, PyObject *args) {
    long a, b;
    if (!PyArg_ParseTuple(args, "ll", &a, &b)) return NULL;
    return PyLong_FromLong(a - b);
}

static PyMethodDef methods[] = {{"add", add, METH_VARARGS}, {NULL}};
static struct PyModuleDef module = {PyModuleDef_HEAD_INIT, "_add", NULL, -1, methods};

PyMODINIT_FUNC PyInit__add(void) { return PyModule_Create(&module); }
"""
ADDER = {
    "setup.py": f"""\
from setuptools import Extension, setup

setup(
    name="adder",
    packages=["adder"],
    package_dir={{"": "src"}},
    ext_modules=[Extension("adder._add", ["{C_PATH}"], optional=True)],
)
""",
    "src/adder/__init__.py": "from adder._add import add\n",
    C_PATH: C_SOURCE,
    "tests/test_add.py": """\
import unittest

import adder


class AddTest(unittest.TestCase):
    def test_add(self):
        self.assertEqual(adder.add(2, 3), 5)
""",
}


def returning(expression):
    old = "    return PyLong_FromLong(a - b);"
    return block(C_PATH, old, old.replace("a - b", expression))


C_WRONG, C_FIX = returning("a * b"), returning("a + b")
