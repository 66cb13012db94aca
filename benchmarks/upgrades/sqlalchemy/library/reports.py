def count(store):
    with store.engine.connect() as connection:
        return connection.execute("SELECT count(*) FROM books").scalar()


def is_set_up(store):
    return "books" in store.engine.table_names()
