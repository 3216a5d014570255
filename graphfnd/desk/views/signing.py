"""Signing in and out."""

from typing import Annotated, Any
from urllib.parse import quote

from fastapi import APIRouter, Depends, Form, Request
from fastapi.responses import RedirectResponse, Response

from graphfnd.desk.needs import Field
from graphfnd.desk.rendering import carried, local, see, sign_in_page, visitor
from graphfnd.desk.visitors import NAME_COOKIE, SESSION_COOKIE, SESSION_SECONDS
from graphfnd.errors import InputError

router = APIRouter()


@router.get("/login")
def login_form(request: Request, next: str = "/") -> Response:
    return sign_in_page(request, next, [])


@router.post("/login")
def login(
    request: Request,
    fields: Annotated[list[tuple[str, Any]], Depends(carried)],
    token: Field = "",
    name: Annotated[str, Form(max_length=80)] = "",
    next: str = "/",
) -> Response:
    visitors, cookies = request.app.state.visitors, {}
    try:
        if (asking := visitor(request)) is None:
            session, asking = visitors.sign_in(token.strip())
            cookies = {SESSION_COOKIE: session, NAME_COOKIE: ""}
        if name and not asking.has_own_token:  # Without one, they may look around.
            cookies[NAME_COOKIE] = quote(visitors.claimed(name))
    except InputError as error:
        return sign_in_page(request, next, fields, str(error))
    response = RedirectResponse(local(next), 307 if fields else 303)  # 307 sends the waiting form again.
    # Behind a proxy the request itself is plain, but the browser says where it was.
    is_secure = request.headers.get("origin", str(request.url)).startswith("https://")
    for cookie, value in cookies.items():
        # Lax, so that a link from a chat or a mail arrives signed in. The gate refuses other sites' writes.
        response.set_cookie(cookie, value, SESSION_SECONDS, httponly=True, samesite="lax", secure=is_secure)
    return response


@router.post("/logout")
def logout(request: Request) -> Response:
    request.app.state.visitors.sign_out(request.cookies.get(SESSION_COOKIE, ""))
    response = see("/login")
    for cookie in (SESSION_COOKIE, NAME_COOKIE):
        response.delete_cookie(cookie)
    return response
