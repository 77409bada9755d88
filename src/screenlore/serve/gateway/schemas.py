"""The bodies of requests and replies. Replies are the library's own JSON, described here for OpenAPI."""

from __future__ import annotations

from typing import Annotated, Any, Literal

from pydantic import BaseModel, ConfigDict, Field, FiniteFloat

Image = Annotated[str, Field(description="A data URL, or bare base64. Never an address or a path.")]
Query = Annotated[str, Field(min_length=1, examples=["Pay right of INV-1014"])]
Point = Annotated[list[FiniteFloat], Field(min_length=2, max_length=2, description="x, y in pixels")]
Box = Annotated[list[FiniteFloat], Field(min_length=4, max_length=4, description="x1, y1, x2, y2 in pixels")]


class ChatRequest(BaseModel):
    """OpenAI's request. Keys that are not listed here pass through too."""

    model_config = ConfigDict(extra="allow", strict=True)

    model: Annotated[str | None, Field(examples=["default"])] = None
    messages: Annotated[
        list[dict[str, Any]], Field(min_length=1, examples=[[{"role": "user", "content": "Hello"}]])
    ]
    stream: bool | None = None


class ImageRequest(BaseModel):
    model_config = ConfigDict(extra="forbid", strict=True)

    image: Image
    model: Annotated[str | None, Field(description="An id from /v1/models.", examples=["default"])] = None


class ReadRequest(ImageRequest):
    tree: Annotated[
        dict[str, Any] | None, Field(description="The image's accessibility tree.", examples=[None])
    ] = None


class CountRequest(ReadRequest):
    query: Query


class FindRequest(ReadRequest):
    """Give `query` or `like`."""

    query: Query | None = None
    like: Annotated[
        str | None, Field(description="A crop to look for, sent as `image` is.", examples=[None])
    ] = None
    all: Annotated[bool, Field(description="Every match, and not only the best.")] = False


class AskRequest(ReadRequest):
    question: Annotated[str, Field(min_length=1, examples=["Which tab is open?"])]


class CutoutRequest(ImageRequest):
    """Give one of `query`, `box` and `point`, or none for the main subject."""

    query: Annotated[str | None, Field(min_length=1, examples=["the dog"])] = None
    box: Annotated[Box | None, Field(examples=[None])] = None
    point: Annotated[Point | None, Field(examples=[None])] = None
    mask: Annotated[bool, Field(description="A binary mask in place of a cut-out.")] = False


class Match(BaseModel):
    box: Box | None
    point: Point
    label: str
    score: float | None


class Span(BaseModel):
    text: str
    box: Box
    score: float | None


class Reply(BaseModel):
    model: Annotated[str, Field(description="The model that answered.")]
    seconds: float


class FindReply(Reply):
    status: Literal["found", "absent"]
    ambiguous: bool
    matches: Annotated[list[Match], Field(description="Best first.")]
    nearest: Annotated[list[Match], Field(description="What came closest, when absent.")]


class ReadReply(Reply):
    spans: Annotated[list[Span], Field(description="In reading order.")]


class CountReply(Reply):
    count: int
    matches: list[Match]


class AskReply(Reply):
    text: str


class CutoutReply(Reply):
    status: Literal["found", "absent"]
    matches: list[Match]
    png: Annotated[str | None, Field(description="The cut-out or the mask in base64; null when absent.")]


class ModelEntry(BaseModel):
    id: str
    object: Literal["model"]
    chat: Annotated[
        Literal["pass-through", "ui-venus"] | None,
        Field(description="How it takes chat. With null, it serves the typed routes only."),
    ]


class ModelList(BaseModel):
    object: Literal["list"]
    data: list[ModelEntry]


class Error(BaseModel):
    kind: str
    message: str


class ErrorReply(BaseModel):
    error: Error
