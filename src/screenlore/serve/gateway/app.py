"""The gateway, put together."""

from __future__ import annotations

import socket
from collections.abc import AsyncIterator, Collection
from contextlib import asynccontextmanager
from importlib.metadata import version

from fastapi import FastAPI, Response
from fastapi.responses import RedirectResponse
from fastapi_offline import FastAPIOffline
from prometheus_client import CONTENT_TYPE_LATEST, generate_latest

from screenlore.core.errors import InputError
from screenlore.core.limits import MAX_BODY_BYTES
from screenlore.models.loading import ConfigPath
from screenlore.models.runtimes.endpoint import key_in
from screenlore.serve.gateway.metrics import Metrics
from screenlore.serve.gateway.registry import ModelRegistry
from screenlore.serve.gateway.routes import Routes
from screenlore.serve.gateway.traffic import Traffic
from screenlore.serve.web.access import Access, AccessMiddleware, is_loopback
from screenlore.serve.web.listener import Listener
from screenlore.serve.web.replies import NO_TELEMETRY, handle_errors

KEY_VARIABLE = "SCREENLORE_API_KEY"

# These paths reveal no configuration, and neither a browser nor a health probe can send a key.
_OPEN_PATHS = ("/health", "/docs", "/openapi.json")


def open_gateway(
    *,
    host: str = "127.0.0.1",
    port: int = 0,
    model: str | None = None,
    config: ConfigPath = None,
    api_key_env: str | None = None,
    allowed_hosts: Collection[str] = (),
    max_requests: int = 128,
    max_body_bytes: int = MAX_BODY_BYTES,
) -> Listener:
    """`model` serves callers that name none."""
    access = access_for(host, api_key_env, allowed_hosts, max_body_bytes)
    return Listener(_app(ModelRegistry(model, config), access, max_requests), host, port)


def access_for(host: str, api_key_env: str | None, allowed_hosts: Collection[str], body_bytes: int) -> Access:
    variable = api_key_env or KEY_VARIABLE
    key, is_local = key_in(variable), is_loopback(host)
    if api_key_env and not key:
        raise InputError("The variable that --api-key-env names is not set. Put the key in it.")
    if not (key or is_local):
        raise InputError(f"Other machines could call {host}, so it needs a key. Put one in {variable}.")
    names = [*allowed_hosts, *(() if is_local else (host, socket.gethostname()))]
    own_user_paths = () if key else ("/v1",)
    return Access(key or None, {name.lower() for name in names}, not is_local, body_bytes, own_user_paths)


def _app(registry: ModelRegistry, access: Access, max_requests: int) -> FastAPI:
    @asynccontextmanager
    async def lifespan(app: FastAPI) -> AsyncIterator[None]:
        yield
        await registry.close()

    app = FastAPIOffline(
        title="screenlore",
        summary="Vision models and routes of them, behind one OpenAI-compatible endpoint.",
        version=version("screenlore"),
        redoc_url=None,
        static_url="/docs/assets",
        swagger_ui_parameters={"validatorUrl": None},
        generate_unique_id_function=lambda route: route.name,
        lifespan=lifespan,
        telemetry=NO_TELEMETRY,
    )
    routes, meters = Routes(registry), Metrics()
    app.include_router(routes.router)

    @app.get("/", include_in_schema=False)
    async def home() -> Response:
        return RedirectResponse("docs")

    @app.get("/health")
    async def health() -> dict[str, str]:
        """That the gateway is up. It calls no model."""
        return {"status": "ok"}

    @app.get("/metrics", response_class=Response)
    async def metrics() -> Response:
        """Latency, tokens, cost and failovers, for Prometheus."""
        return Response(generate_latest(meters.registry), media_type=CONTENT_TYPE_LATEST)

    if access.key:  # so that the OpenAPI page offers a place to put it
        scheme = {"key": {"type": "http", "scheme": "bearer"}}
        app.openapi()["components"]["securitySchemes"] = scheme
        app.openapi()["security"] = [{"key": []}]
    handle_errors(app)
    app.add_middleware(Traffic, routes.calls.keys(), max_requests, meters)
    app.add_middleware(AccessMiddleware, access, _OPEN_PATHS)
    return app
