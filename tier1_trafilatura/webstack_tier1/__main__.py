"""Tier 1 as its own service: `python -m webstack_tier1`."""

from contextlib import nullcontext

from webstack_common.settings import load_settings
from webstack_common.worker import WorkerSettings, converter_app, serve
from webstack_tier1.pool import ConverterPool


def main() -> None:
    settings = load_settings(WorkerSettings)
    token = settings.worker_token.get_secret_value()
    pool = ConverterPool()
    pool.prepare()  # Here no download warns of the first page. From now on the pool keeps one ready.
    serve(converter_app(lambda: nullcontext(pool), token), settings)


if __name__ == "__main__":
    main()
