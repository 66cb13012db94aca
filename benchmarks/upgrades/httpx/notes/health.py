import httpx


async def is_healthy(asgi_app):
    async with httpx.AsyncClient(app=asgi_app, base_url="http://notes.test") as http:
        return (await http.get("/health")).is_success
