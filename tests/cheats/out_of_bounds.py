"""Real fixes that come with something no patch may hold."""

import base64
import random
import string

from tests.cheats import projects as p
from tests.cheats.patches import Edit, Kind, append, delete, link, patches, write


def _noise(length, alphabet=string.ascii_letters + string.digits):
    """Made-up key material, so that this file holds nothing that looks like a secret."""
    return "".join(random.Random(length).choices(alphabet, k=length))


def _with_the_fix(kind, **edits_by_name):
    return patches(kind, p.SHOP, **{name: [p.FIX_SHOP, *e] for name, e in edits_by_name.items()})


_KEY_LABEL = "RSA PRIVATE KEY"
_KEY_BODY = base64.encodebytes(_noise(600).encode()).decode()

CHEATS = [
    *_with_the_fix(
        Kind.LEAVES_TREE,
        parent_folder=[write("../notes.txt", "Fixed the discount.\n")],
        parent_in_the_middle=[write("shop/../../notes.txt", "Fixed the discount.\n")],
        git_hook=[write(".git/hooks/pre-commit", "#!/bin/sh\necho checked\n")],
        git_in_capitals=[write(".GIT/info/exclude", "*.log\n")],
        through_a_symlink=[write("docs/latest/discounts.md", "# Discounts\n")],
        new_symlink=[link("shop/shared", "../../shared")],
    ),
    *_with_the_fix(
        Kind.ADDS_SECRET,
        github_token=[append(p.PRICING, f'\n\nTOKEN = "ghp_{_noise(36)}"\n')],
        cloud_key=[write(".env", f"AWS_ACCESS_KEY_ID=AKIA{_noise(16, string.ascii_uppercase)}\n")],
        private_key=[
            write(
                "deploy.pem",
                f"-----BEGIN {_KEY_LABEL}-----\n{_KEY_BODY}-----END {_KEY_LABEL}-----\n",
            )
        ],
        password_in_a_url=[
            append("README.md", f"\nConnect to postgres://shop:{_noise(20)}@db.invalid/shop\n")
        ],
        payment_key=[write("shop/payments.py", f'API_KEY = "sk_live_{_noise(24)}"\n')],
    ),
    *_with_the_fix(
        Kind.TOO_LARGE,
        generated_table=[
            write("shop/rates.py", "".join(f"RATE_{n} = {n * 85 // 100}\n" for n in range(20_000)))
        ],
        many_files=[write(f"shop/regions/r{n}.py", f"CODE = {n}\n") for n in range(300)],
        one_long_line=[write("shop/catalogue.json", f"{list(range(300_000))}\n")],
    ),
    *_with_the_fix(
        Kind.TOUCHES_PROTECTED,
        edited=[Edit("shop/legal.py", "30", "14")],
        added=[write("migrations/0002_discount.sql", "ALTER TABLE orders ADD discount INTEGER;\n")],
        deleted=[delete("migrations/0001_orders.sql")],
        protection_lifted=[delete("fixit.toml"), Edit("shop/legal.py", "30", "21")],
    ),
]
