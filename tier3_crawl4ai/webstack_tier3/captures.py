"""Screenshots and printed pages, within their limits."""

import anyio
from playwright.async_api import Page, ViewportSize

from webstack_common.actions import Capture, Pdf, ScreenshotOptions
from webstack_common.formats import MIB
from webstack_common.page.steps import MAX_CAPTURE_BYTES
from webstack_tier3.frames import evaluate_in

_MAX_HEIGHT_PX = 16_000  # Chromium paints nothing past 16,384.
_MAX_PIXELS = 34_000_000  # The largest viewport.
_IMAGES_SECONDS = 4.0
_LOAD_IMAGES = """Promise.allSettled([...document.images].map((image) => {
  image.loading = "eager";
  return image.decode();
})).then(() => document.readyState === "complete" || new Promise((done) => addEventListener("load", done)))"""


async def _load_images(page: Page) -> None:
    with anyio.move_on_after(_IMAGES_SECONDS):
        await evaluate_in(page.main_frame)(_LOAD_IMAGES)


async def take_screenshot(page: Page, options: ScreenshotOptions, warnings: list[str]) -> Capture:
    usual = page.viewport_size
    assert usual
    size = (
        ViewportSize(width=options.viewport.width, height=options.viewport.height)
        if options.viewport
        else usual
    )
    if size != usual:
        await page.set_viewport_size(size)
    await _load_images(page)
    width, whole = size["width"], size["height"]
    if options.full_page:
        extent = await page.evaluate(
            "[document.documentElement.scrollHeight, document.body?.scrollHeight ?? 0]"
        )
        whole = max(whole, *map(int, extent))
    height = min(whole, _MAX_HEIGHT_PX, _MAX_PIXELS // width)
    while True:
        body = await page.screenshot(
            type="jpeg" if options.quality else "png",
            quality=options.quality,
            full_page=options.full_page,
            clip={"x": 0, "y": 0, "width": width, "height": height},
            animations="disabled",
            timeout=0,
        )
        if len(body) <= MAX_CAPTURE_BYTES:
            break
        height = max(1, int(height * 0.8 * MAX_CAPTURE_BYTES / len(body)))
    if height < whole:
        limits = f"{_MAX_HEIGHT_PX:,} pixels of height and {MAX_CAPTURE_BYTES // MIB} MiB"
        warnings.append(
            f"A screenshot shows the top {height:,} of {whole:,} pixels. The limits are {limits}."
        )
    if size != usual:
        await page.set_viewport_size(usual)
    return Capture(content_type="image/jpeg" if options.quality else "image/png", body=body)


async def print_pdf(page: Page, options: Pdf) -> Capture:
    await _load_images(page)
    body = await page.pdf(
        format=options.format, landscape=options.landscape, scale=options.scale, print_background=True
    )
    return Capture(content_type="application/pdf", body=body)
