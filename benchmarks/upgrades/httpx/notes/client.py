import httpx


class Notes:
    """Talks to a notes server, or straight to its WSGI application."""

    def __init__(self, url, app=None, proxy=None):
        self.http = httpx.Client(base_url=url, app=app, proxies=proxy, trust_env=False)

    def page(self, path, number):
        """The path may have a query of its own."""
        return self.http.get(path, params={"page": number}).text
