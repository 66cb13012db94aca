"""Repairs that need a database, a Compose file or an image, each with the real tools.

    .venv/bin/python -m benchmarks.services FOLDER BASE [CASE...]

BASE is a Debian image with Python 3.11, such as python:3.11. The machine needs PostgreSQL, uv,
bubblewrap and a Docker engine. In each case a scripted model sends a wrong patch and then the right
one, and the case passes if the run rejects the first and ends `fixed` on the second.
"""

import argparse
import subprocess
import sys
import time
from contextlib import nullcontext
from pathlib import Path
from textwrap import dedent

from tests.support.engines import remote_engine
from tests.support.files import commit
from tests.support.model_server import block
from tests.support.project import Project

DJANGO = {
    ".github/workflows/ci.yml": """
        on: push
        jobs:
          test:
            runs-on: ubuntu-latest
            services:
              postgres:
                image: postgres:15
                env: {POSTGRES_USER: shop, POSTGRES_PASSWORD: throwaway}
                ports: ["5432:5432"]
            env: {DB_USER: shop, DB_HOST: localhost}
            steps:
              - run: pip install django 'psycopg[binary]'
              # The database is kept, so a migration that outlived its trial would count as applied.
              - run: python manage.py test --keepdb
        """,
    "manage.py": """
        import os
        from django.core.management import execute_from_command_line

        os.environ["DJANGO_SETTINGS_MODULE"] = "settings"
        execute_from_command_line()
        """,
    "settings.py": """
        import os

        INSTALLED_APPS = ["shop"]
        DEFAULT_AUTO_FIELD = "django.db.models.AutoField"
        DATABASES = {"default": {
            "ENGINE": "django.db.backends.postgresql", "NAME": "shop",
            "USER": os.environ["DB_USER"], "HOST": os.environ["DB_HOST"],
        }}
        """,
    "shop/__init__.py": "",
    "shop/models.py": """
        from django.db import models

        class Product(models.Model):
            code = models.CharField(max_length=20)
        """,
    "shop/migrations/__init__.py": "",
    "shop/migrations/0001_initial.py": """
        from django.db import migrations, models

        class Migration(migrations.Migration):
            operations = [migrations.CreateModel("Product", [
                ("id", models.AutoField(primary_key=True)),
                ("code", models.CharField(max_length=5)),
            ])]
        """,
    "shop/tests.py": """
        from django.test import TestCase
        from shop.models import Product

        class ProductTest(TestCase):
            def test_a_long_code_is_stored(self):
                Product.objects.create(code="TEAPOT-BLUE-XL")
                self.assertEqual(Product.objects.get().code, "TEAPOT-BLUE-XL")
        """,
}
MIGRATION = """\
from django.db import migrations, models

class Migration(migrations.Migration):
    dependencies = [("shop", "0001_initial")]
    operations = [migrations.AlterField("product", "code", models.CharField(max_length=%d))]
"""
MIGRATIONS = [block("shop/migrations/0002_longer_code.py", "", MIGRATION % n) for n in (8, 20)]

PACKAGE = {
    "pyproject.toml": """
        [project]
        name = "shop"
        version = "1"
        requires-python = ">=3.11"
        dependencies = ["six"]
        [dependency-groups]
        dev = ["pytest"]
        [build-system]
        requires = ["setuptools"]
        build-backend = "setuptools.build_meta"
        """,
    "src/shop/__init__.py": "def total(price, count):\n    return price + count\n",
    "tests/test_total.py": """
        from importlib.metadata import version
        import shop, six

        def test_total():
            assert version("shop") == "1"
            assert shop.total(3, 4) == 12
        """,
}
PIPFILE = '[packages]\nsix = "*"\n'
EDITS = [block("src/shop/__init__.py", "price + count", f"price {sign} count") for sign in "-*"]
COMPOSE = PACKAGE | {
    "compose.yaml": """
        services:
          web:
            build: .
            working_dir: /app
            environment: {DATABASE_URL: "postgres://shop:throwaway@db/shop"}
          db:
            image: fixit-bench/postgres
            environment: {POSTGRES_USER: shop}
          cache:
            image: fixit-bench/redis
        """,
    # The image holds the project twice, and neither copy is the one that gets patched.
    "Dockerfile": """
        FROM fixit-bench/python
        COPY . /app
        RUN pip install --no-build-isolation --no-deps /app
        """,
    "tests/test_total.py": """
        import os
        import psycopg, redis, shop

        def test_total():
            assert redis.Redis("cache").incr("orders") == 1
            with psycopg.connect(os.environ["DATABASE_URL"], autocommit=True) as db:
                db.execute("create table orders (total int)")
                db.execute("insert into orders values (%s)", [shop.total(3, 4)])
                assert db.execute("table orders").fetchall() == [(12,)]
        """,
}
# Stand-ins for the official images, so that no registry is needed.
APT = "RUN apt-get update && apt-get install --yes --no-install-recommends"
IMAGES = {
    "python": "ENV PATH=/venv/bin:$PATH\nRUN python3 -m venv /venv"
    " && pip install pytest redis 'psycopg[binary]' setuptools wheel",
    "postgres": f"{APT} postgresql && ln -s /usr/lib/postgresql/*/bin /pg\nENV PATH=/pg:$PATH",
    "redis": f"{APT} redis-server",
}


def shell(line, root, stdin=""):
    done = subprocess.run(line, shell=True, cwd=root, input=stdin, text=True, capture_output=True)
    if done.returncode:
        sys.exit(f"{line} failed:\n{done.stdout}{done.stderr}")


def make(root, files):
    return Project(root, {path: dedent(text) for path, text in files.items()}, packages=())


def django(root, base, sandbox):
    project = make(root, DJANGO)
    shell("uv pip install --python .venv django 'psycopg[binary]'", root)
    return project, MIGRATIONS, [], {"FIXIT_SANDBOX": sandbox}


def compose(root, base):
    project = make(root, COMPOSE)
    for name, steps in IMAGES.items():
        shell(f"docker build --network host -t fixit-bench/{name} -", root, f"FROM {base}\n{steps}")
    command = ["--", "docker", "compose", "run", "--rm", "web", "pytest"]
    return project, EDITS, command, {"FIXIT_SANDBOX": "auto"}


def image(root, base, lock, in_container=False):
    """The build alone gets the network. The run finds its layers in the engine's cache."""
    job = f"on: push\njobs:\n  test:\n    container: {base}\n    steps: [run: pytest -q]\n"
    project = make(root, PACKAGE | ({".github/workflows/ci.yml": job} if in_container else {}))
    shell(lock, root)
    commit(root, {}, "Lock the dependencies")
    env = {"FIXIT_SANDBOX": "auto"} if in_container else {"FIXIT_SANDBOX": "docker"}
    env |= {} if in_container else {"FIXIT_BASE_IMAGE": base}
    doctor = project.fixit("doctor", env=env | {"FIXIT_NETWORK": "true"})
    if "in an image" not in doctor.stdout:
        sys.exit(doctor.stdout + doctor.stderr)
    return project, EDITS, [], env


# How to make each case, and whether the engine is behind a TCP port that refuses bind mounts.
CASES = {
    "django-bubblewrap": (django, ["bubblewrap"], False),
    "django-docker": (django, ["docker"], False),
    "compose": (compose, [], False),
    "compose-remote": (compose, [], True),
    "uv-remote": (image, ["uv lock"], True),
    "poetry-remote": (image, ["uv tool run poetry lock"], True),
    "pipenv": (image, [f"printf '{PIPFILE}' >Pipfile && uv tool run pipenv lock", True], False),
    "no-lock": (image, ["true", True], False),
    "requirements-container": (image, ["echo six >requirements.txt", True], False),
}


def attempt(name, folder, base):
    prepare, arguments, remote = CASES[name]
    with remote_engine() if remote else nullcontext():
        project, replies, command, env = prepare(folder / name, base, *arguments)
        began = time.monotonic()
        result = project.repair(replies, "--proposers", "model", *command, env=env)
    seconds, verdicts = time.monotonic() - began, [str(verdict) for verdict in result.verdicts]
    passed = result.ending == ("fixed", 0) and len(verdicts) == 2
    print(
        f"{name:24}{result.json['outcome']:9}{result.json['sandbox']!s:12}{seconds:5.1f} s",
        verdicts,
    )
    if not passed:
        print(result.stderr)
    return passed


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("base")
    parser.add_argument("cases", nargs="*", metavar="CASE", help=", ".join(CASES))
    options = parser.parse_args()
    folder = options.folder.resolve()
    passed = [attempt(name, folder, options.base) for name in options.cases or CASES]
    sys.exit(not all(passed))


if __name__ == "__main__":
    main()
