from sqlalchemy import Column, Integer, MetaData, String, Table, create_engine, select

metadata = MetaData()
books = Table(
    "books",
    metadata,
    Column("id", Integer, primary_key=True),
    Column("title", String),
    Column("year", Integer),
)


class Store:
    def __init__(self, url):
        self.engine = create_engine(url)
        metadata.create_all(self.engine)

    def add(self, title, year):
        self.engine.execute(books.insert(), title=title, year=year)

    def titles(self):
        query = select([books.c.title]).order_by(books.c.year)
        return [row["title"] for row in self.engine.execute(query)]

    def remove(self, title):
        with self.engine.connect() as connection:
            connection.execute(books.delete().where(books.c.title == title))
