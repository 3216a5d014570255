"""The pages."""

from fastapi import APIRouter

from graphfnd.desk.views import accounts, runs, signing, stories, teach, triage

router = APIRouter(include_in_schema=False)
for module in (triage, stories, teach, accounts, runs, signing):
    router.include_router(module.router)
