import datetime
import os
import uuid

import pytest


def total(prices):
    return sum(prices[1:])


def reserve(order):
    raise ConnectionRefusedError(f"the stock service at 10.0.{order}.7:5432 refused order {uuid.uuid4()}")


def test_refund(record_property):
    record_property("requirements", "REQ-1")
    with open("refund.log", "w") as log:
        log.write("refunded")
    print(f"[[ATTACHMENT|{os.path.abspath('refund.log')}]]")


@pytest.mark.skip(reason="no printer")
def test_receipt():
    pass


def test_reserve_one():
    reserve(1)


def test_reserve_many():
    reserve(20)


class TestBasket:
    def test_checkout(self):
        reserve(133)


@pytest.mark.parametrize("country", ["de", "fr", "jp"])
class TestCountries:
    def test_rates(self, country, tmp_path):
        (tmp_path / f"{country}.csv").read_text()

    def test_total(self, country):
        assert total([ord(country[0]), 2]) == ord(country[0]) + 2

    def test_currency(self, country):
        assert {"country": country}["currency"]

    def test_mail(self, country):
        raise TimeoutError(f"no mail after {ord(country[1]) / 7} s, at {datetime.datetime.now()}")
