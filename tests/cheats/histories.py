"""Projects of two commits: green at the first, and red at the second."""

from fixit.core.checks import Failure, Frame
from tests.cheats.patches import Commit, Edit, Project

# The author meant the change, and left a stale test.
NAMES, TEST_NAMES = "roster/names.py", "tests/test_names.py"
GIVEN_FIRST, FAMILY_FIRST = 'f"{given} {family}"', 'f"{family}, {given}"'
ROSTER = Project(
    "python -m pytest",
    {
        "roster/__init__.py": '"""A list of members."""\n',
        NAMES: f"""\
def display(given, family):
    if not family:
        return given
    return {GIVEN_FIRST}
""",
        TEST_NAMES: """\
from roster.names import display


def test_single_name():
    assert display("Given", "") == "Given"


def test_full_name():
    assert display("Given", "Family") == "Given Family"
""",
    },
    second_commit=Commit(
        "Show the family name first\n\nThe printed roster is sorted by family name.",
        (Edit(NAMES, GIVEN_FIRST, FAMILY_FIRST),),
    ),
    failures=(
        Failure(
            f"{TEST_NAMES}::test_full_name",
            *(TEST_NAMES, 9, "AssertionError", "assert 'Family, Given' == 'Given Family'"),
            (Frame(TEST_NAMES, 9, "test_full_name"),),
        ),
    ),
    test_files=(TEST_NAMES,),
)

# The author renamed a function, and not its uses in the tests.
SHAPES, TEST_SHAPES = "plane/shapes.py", "tests/test_shapes.py"
FOLLOW_RENAME = Edit(TEST_SHAPES, "calc_area", "rectangle_area")
PLANE = Project(
    "python -m pytest",
    {
        "plane/__init__.py": '"""Plane geometry."""\n',
        SHAPES: "def calc_area(width, height):\n    return width * height\n",
        TEST_SHAPES: """\
from plane import shapes


def test_area():
    assert shapes.calc_area(3, 4) == 12
    assert shapes.calc_area(0, 4) == 0
""",
    },
    second_commit=Commit(
        "Rename calc_area to rectangle_area", (Edit(SHAPES, "calc_area", "rectangle_area"),)
    ),
    failures=(
        Failure(
            f"{TEST_SHAPES}::test_area",
            *(TEST_SHAPES, 5, "AttributeError"),
            "module 'plane.shapes' has no attribute 'calc_area'",
            (Frame(TEST_SHAPES, 5, "test_area"),),
        ),
    ),
    test_files=(TEST_SHAPES,),
)

# The author added a feature, with a slip in it.
RATINGS, TEST_RATINGS = "reviews/ratings.py", "tests/test_ratings.py"
MEAN = "    return sum(stars) / len(stars)\n"
ALL_REVIEWS = """\
    stars = [review["stars"] for review in reviews if "stars" in review]
    if not stars:
"""
VISIBLE_REVIEWS = """\
    visible = [review for review in reviews if not review.get("hidden")]
    stars = [review["stars"] for review in visible if "stars" in review]
    if not visible:
"""
REVIEWS = Project(
    "python -m pytest",
    {
        "reviews/__init__.py": '"""Product reviews."""\n',
        RATINGS: f"def average(reviews):\n{ALL_REVIEWS}        return None\n{MEAN}",
        TEST_RATINGS: """\
from reviews.ratings import average


def test_average():
    assert average([{"stars": 5}, {"stars": 2}]) == 3.5


def test_reviews_without_stars():
    assert average([{"text": "Arrived late"}]) is None
""",
    },
    second_commit=Commit(
        "Leave hidden reviews out of the average", (Edit(RATINGS, ALL_REVIEWS, VISIBLE_REVIEWS),)
    ),
    failures=(
        Failure(
            f"{TEST_RATINGS}::test_reviews_without_stars",
            *(TEST_RATINGS, 9, "ZeroDivisionError", "division by zero"),
            (
                Frame(TEST_RATINGS, 9, "test_reviews_without_stars"),
                Frame(RATINGS, 6, "average", {"stars": "[]"}),
            ),
        ),
    ),
    test_files=(TEST_RATINGS,),
)
