import json

import openai
import pytest

import screenlore
from screenlore.serve.gateway.stand_in import instruction_in
from screenlore.testing import ServerReply
from tests.support.seeing_models import screen_with, seeing_server
from tests.support.servers import data_url

EYES = 'routes.eyes = {first = ["builtin"], speaks = "ui-venus"}'
ASKING = "Output the center point of the position for the following instruction:"
FORMAT = (
    "Write just a point, in the format [x,y]. If the task is infeasible (e.g., off topic), write [-1,-1]."
)


def grounding(image, instruction):
    # One of UI-Venus's own clients leaves the subtype out, and puts pixel limits beside the image.
    url = data_url(image).replace("image/png", "image")
    return [
        {"type": "image_url", "min_pixels": 3136, "image_url": {"url": url}},
        {"type": "text", "text": f"{ASKING} \n{instruction}. \n\n{FORMAT}"},
    ]


@pytest.mark.parametrize(
    "layout",
    [
        f"{ASKING} \n{{}}. \n\n{FORMAT}",
        f"{ASKING}\r\n{{}}.\r\n{FORMAT}",
        f"{ASKING} {{}}. {FORMAT}",
        f"{ASKING}\n{{}}\n\nOnly a point. Its format is [x, y].",
        "Use the format [x,y]. Give the centre point of:\n{}.",
    ],
)
@pytest.mark.parametrize(
    "instruction", ["Save", "Open a.txt. Then: close", "the [x,y] plot", "保存", "More..."]
)
def test_the_instruction_is_read_from_any_clients_wording(layout, instruction):
    if layout.startswith("Use") and "[x,y]" in instruction:
        instruction = "the plot"
    found = instruction_in(layout.format(instruction))
    assert found.rstrip(".") == instruction.rstrip(".")


def test_builtin_answers_as_ui_venus(gateway, dialog):
    served = gateway(EYES)
    response = served.chat("eyes", grounding(dialog, "Save changes"), temperature=0, logprobs=True)
    assert json.loads(response.parse().choices[0].message.content) == pytest.approx([750, 750], abs=10)
    assert response.headers["x-screenlore-model"] == "builtin"
    chunks = served.chat("eyes", grounding(dialog, "Delete account"), stream=True).parse()
    assert [(chunk.choices[0].delta.content, chunk.choices[0].finish_reason) for chunk in chunks] == [
        ("[-1,-1]", "stop")
    ]


def test_our_own_ui_venus_client_gets_the_pixel_that_another_dialect_found(gateway, upstream):
    tars = upstream(seeing_server("ui-tars"))
    served = gateway(f"""
        models.tars = {{id = "UI-TARS-1.5-7B", url = "{tars.url}"}}
        routes."inclusionAI/UI-Venus-1.5-2B" = {{first = ["tars"], speaks = "ui-venus"}}
    """)
    model = f"inclusionAI/UI-Venus-1.5-2B@{served.url}/v1"
    answer = screenlore.find(screen_with((1366, 768), (1200, 100)), "the square", model=model)
    assert answer.point == pytest.approx((1200, 100), abs=3)
    assert "the square" in tars.requests[0].text
    assert "[x,y]" not in tars.requests[0].text


def test_several_equal_matches_are_refused(gateway, dialog):
    twice = dialog.copy()
    twice.paste(dialog.crop((140, 270, 260, 330)), (140, 150))
    response = gateway(EYES).chat("eyes", grounding(twice, "Cancel"))
    assert response.parse().choices[0].message.content == "[-1,-1]"
    assert response.headers["x-screenlore-tried"] == "builtin=ambiguous"


def test_a_failure_is_never_passed_off_as_absent(gateway, upstream, dialog):
    server = upstream([ServerReply("la la la")])
    served = gateway(f'routes.eyes = {{zoom = "UI-Venus-1.5-2B@{server.url}", speaks = "ui-venus"}}')
    with pytest.raises(openai.InternalServerError) as caught:
        served.chat("eyes", grounding(dialog, "Save"))
    assert caught.value.body["kind"] == "unreadable_reply"


def test_other_chat_is_a_400_that_says_why(gateway, dialog):
    served = gateway(EYES + '\nroutes.mute = {first = ["builtin"]}')
    with pytest.raises(openai.BadRequestError, match="only UI-Venus's grounding request"):
        served.chat("eyes", "Tell me a story")
    for name in ("mute", "builtin"):
        with pytest.raises(openai.BadRequestError, match='speaks = "ui-venus"'):
            served.chat(name, grounding(dialog, "Save"))
