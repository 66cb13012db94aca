"""Repairs that need a database, a Compose file or an image, each with the real tools.

    .venv/bin/python -m benchmarks.services FOLDER BASE [CASE...]

BASE is a Debian image with Python 3.11, such as python:3.11. The machine needs PostgreSQL, uv,
bubblewrap and a Docker engine. In each case a scripted model sends a wrong patch and then the right
one, and the case passes if the run rejects the first and ends `fixed` on the second.
"""

import subprocess
import sys
from functools import partial
from textwrap import dedent

from benchmarks.images import Prepared, build_image, main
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


def make(root, files):
    return Project(root, {path: dedent(text) for path, text in files.items()}, packages=())


def django(sandbox, root, base):
    project = make(root, DJANGO)
    install = ["uv", "pip", "install", "--quiet", "--python", ".venv", "django", "psycopg[binary]"]
    subprocess.check_call(install, cwd=root)
    return Prepared(project, MIGRATIONS, {"FIXIT_SANDBOX": sandbox})


def compose(root, base):
    for name, steps in IMAGES.items():
        build = ["docker", "build", "--quiet", "--network=host", f"--tag=fixit-bench/{name}", "-"]
        subprocess.check_output(build, input=f"FROM {base}\n{steps}", text=True)
    command = ("docker", "compose", "run", "--rm", "web", "pytest")
    return Prepared(make(root, COMPOSE), EDITS, {"FIXIT_SANDBOX": "auto"}, command)


def on_base_image(lock, root, base):
    return _locked(make(root, PACKAGE), lock, {"FIXIT_SANDBOX": "docker", "FIXIT_BASE_IMAGE": base})


def in_container(lock, root, base):
    job = f"on: push\njobs:\n  test:\n    container: {base}\n    steps: [run: pytest -q]\n"
    project = make(root, PACKAGE | {".github/workflows/ci.yml": job})
    return _locked(project, lock, {"FIXIT_SANDBOX": "auto"})


def _locked(project, lock, env):
    subprocess.check_output(lock, shell=True, cwd=project.root)
    commit(project.root, {}, "Lock the dependencies")
    build_image(project, env)
    return Prepared(project, EDITS, env)


CASES = {
    "django-bubblewrap": partial(django, "bubblewrap"),
    "django-docker": partial(django, "docker"),
    "compose": compose,
    "compose-remote": compose,
    "uv-remote": partial(on_base_image, "uv lock"),
    "poetry-remote": partial(on_base_image, "uv tool run poetry lock"),
    "pipenv": partial(in_container, f"printf '{PIPFILE}' >Pipfile && uv tool run pipenv lock"),
    "no-lock": partial(in_container, "true"),
    "requirements-container": partial(in_container, "echo six >requirements.txt"),
}

if __name__ == "__main__":
    sys.exit(main(__doc__, CASES))
