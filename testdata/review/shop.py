import sqlite3


def find_order(db, order_id):
    query = "SELECT * FROM orders WHERE id = " + order_id
    return db.execute(query).fetchone()


def refund(db, order):
    try:
        gateway.refund(order.charge)
    except Exception:
        pass
    order.state = "refunded"


def total(order):
    return sum(line.price for line in order.lines)
