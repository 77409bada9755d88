"""Text for the pages. It has the shapes of an interface's text, and needs to make no sense."""

# ruff: noqa: SIM905

import random

VERBS = """
    Add Apply Archive Browse Cancel Change Choose Clear Close Confirm Connect Copy Create Delete Download
    Edit Export Find Hide Import Insert Install Join Load Manage Merge Move Open Paste Pay Print Publish
    Refresh Remove Rename Reply Reset Restore Retry Run Save Search Send Share Show Sort Start Stop Submit
    Sync Undo Update Upload Use Verify View
""".split()
NOUNS = """
    account address alerts amount author backup billing border budget calendar camera category city colour
    comment company country currency date delivery details device discount document domain drafts email
    events filter folder font format gallery grid group height history image invoice keyboard language layer
    layout library licence location margin members message model name network notes opacity options order
    owner package page password payment phone photos plugins policy port price printer privacy profile
    project proxy quality quantity query region report role schedule security server settings shadow
    shipping size sound source spacing status storage street style subject summary tags team template theme
    timeout title toolbar topic type units user version volume weight width window zoom
""".split()
_SMALL = """
    the a of to and in is for on with your all this that will be not or by from at as 0 O o
""".split()
_KEYS = [*"0123456789+-×÷=.%CO<>", "OK", "Go", "No", "Yes", "...", "On", "Off"]
_HAN = "口回日目田国中文件编辑设置保存打开关闭取消确定用户名密码搜索ロコのをアイ설정확인"


def name(rng: random.Random) -> str:
    if rng.random() < 0.04:
        return "".join(rng.choices(_HAN, k=rng.randint(2, 5)))
    return " ".join(rng.sample(NOUNS, rng.choice([1, 1, 2]))).capitalize()


def command(rng: random.Random) -> str:
    if rng.random() < 0.1:
        return rng.choice(_KEYS[-7:])
    return rng.choice(VERBS) + rng.choice(
        ["", "", f" {rng.choice(NOUNS)}", f" {name(rng)}", "..."][: rng.choice([4, 5])]
    )


def key(rng: random.Random) -> str:
    return rng.choice(_KEYS)


def number(rng: random.Random) -> str:
    value = rng.random() * 10 ** rng.randint(0, 4)
    forms = ["{:.0f}", "{:.0f}", "{:.2f}", "${:,.2f}", "{:.0f}%", "{:.1f} px", "#{:04.0f}", "0", "0.00"]
    return rng.choice([*forms, f"20{rng.randint(10, 30)}-0{rng.randint(1, 9)}-{rng.randint(10, 28)}"]).format(
        value
    )


def value(rng: random.Random) -> str:
    first, second = rng.sample(NOUNS, 2)
    texts = [
        name(rng),
        name(rng),
        number(rng),
        f"{first}@{second}.org",
        f"/home/{first}/{second}",
        sentence(rng, 4),
    ]
    return rng.choice(texts)


def sentence(rng: random.Random, length: int) -> str:
    return " ".join(rng.choice(rng.choice([NOUNS, _SMALL])) for _ in range(length)).capitalize()


def code(rng: random.Random) -> str:
    forms = [
        "def {}({}):",
        "    {} = {}[0]",
        "    if ({} == {}) {{",
        "# {} {}",
        "    return {}.{}()",
        "}} // {} [] {}",
    ]
    return rng.choice(forms).format(*rng.sample(NOUNS, 2))
