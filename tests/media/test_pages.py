import numpy as np
import pytest
from PIL import Image, ImageDraw

from hgivr_core import InputError, limits
from hgivr_core.engine.media_context import MediaContext
from hgivr_core.media import Media, load_media
from hgivr_core.media.loading import check_media
from hgivr_core.utils.asset_paths import ASSETS_DIRECTORY

COLORS = [(255, 0, 0), (0, 255, 0), (0, 0, 255)]


def make_page(width, height):
    """Return a page with a sidebar and a line of text every 45 pixels."""
    page = Image.new("RGB", (width, height), "white")
    page.paste("navy", (0, 0, 20, height))
    draw = ImageDraw.Draw(page)
    for top in range(10, height - 30, 45):
        draw.text((40, top), f"Shipping label {top}", fill="black", font_size=22)
    return page


def save_pages(path, colors=COLORS):
    first, *rest = (Image.new("RGB", (60, 80), color) for color in colors)
    first.save(path, save_all=True, append_images=rest)
    return path


def list_captions(media):
    return [reference.caption for reference in MediaContext(media, "auto").views]


@pytest.mark.parametrize("is_wide", [False, True])
def test_load_media_splits_long_page_between_lines(is_wide):
    page = make_page(900, 7000)
    media = load_media(page.transpose(Image.Transpose.TRANSPOSE) if is_wide else page)
    sections = [np.asarray(image.decode()) for image in media.images]
    sections = [section.swapaxes(0, 1) if is_wide else section for section in sections]
    assert np.array_equal(np.vstack(sections), page)
    assert all((section[[0, -1], 20:] == 255).all() for section in sections)
    assert max(map(len, sections)) <= 1024
    order = "left to right" if is_wide else "top to bottom"
    assert list_captions(media)[1] == f"Section 2 of 8 of one page, {order}:"


def test_load_media_overlaps_sections_without_gap():
    media = load_media(Image.effect_noise((400, 3000), 60))
    assert sum(image.height for image in media.images) >= 3000 + 60 * (len(media.images) - 1) > 3000


def test_load_media_keeps_resolution_of_long_jpeg(tmp_path):
    make_page(1000, 9000).save(tmp_path / "a.jpg")
    assert {image.width for image in load_media(tmp_path / "a.jpg").images} == {1000}


def test_load_media_does_not_split_panorama_or_phone_screenshot():
    panorama = Image.open(ASSETS_DIRECTORY / "examples" / "coffee.jpg").resize((5000, 900))
    assert list_captions(load_media(panorama)) == [""]
    assert list_captions(load_media(make_page(1170, 2532))) == [""]


@pytest.mark.parametrize(
    ("size", "expected_detail"), [((800, 14_000), "medium"), ((1920, 8000), "high")]
)
def test_media_context_selects_legible_detail_for_sections(size, expected_detail):
    media = load_media(make_page(*size))
    media_context = MediaContext(media, "auto")
    assert (media_context.detail, media_context.notices) == (expected_detail, ())
    assert "At low detail" in MediaContext(media, "low").notices[0]


def test_media_context_selects_high_detail_for_sparse_page():
    page = Image.new("RGB", (2000, 2800), "white")
    ImageDraw.Draw(page).text((99, 99), "Total: 17.40", fill="black", font_size=20)
    assert MediaContext(load_media(page), "auto").detail == "high"


def test_load_media_reports_sections_lost_to_image_limit():
    media = load_media([Image.new("RGB", (9, 9))] * 29 + [make_page(600, 6000)])
    assert len(media.images) == 32
    assert list_captions(media)[-1] == "Image 30, section 3 of 3 of one page, top to bottom:"
    assert media.notices[0].startswith("Image 30: The page needs 7 sections, but the limit of 32")


def test_media_context_is_reproducible_from_image_references():
    for source in (make_page(600, 3000), [Image.new("RGB", (2000, 1500))] * 2):
        media_context = MediaContext(load_media(source), "low")
        media = Media(
            images=tuple(
                media_context.pictures[reference.picture] for reference in media_context.views
            ),
            captions=tuple(reference.caption for reference in media_context.views),
        )
        rebuilt = MediaContext(media, "low")
        assert (rebuilt.views, rebuilt.notices) == (media_context.views, media_context.notices)
    assert (list_captions(media), media_context.notices) == (["Image 1:", "Image 2:"], ())


@pytest.mark.parametrize("name", ["a.pdf", "a.tif"])
def test_load_media_reads_every_page(tmp_path, name):
    path = save_pages(tmp_path / name).rename(tmp_path / "upload")
    check_media(path)
    media = load_media(path)
    assert list_captions(media) == ["Page 1 of 3:", "Page 2 of 3:", "Page 3 of 3:"]
    colors = [image.decode().getpixel((30, 30)) for image in media.images]
    assert np.allclose(colors, COLORS, atol=4)


@pytest.mark.parametrize("name", ["a.pdf", "a.tif"])
def test_load_media_rejects_too_many_pages(tmp_path, name):
    with pytest.raises(InputError, match="limit of 32 pages"):
        load_media(save_pages(tmp_path / name, COLORS * 11))


@pytest.mark.parametrize("name", ["a.pdf", "a.tif"])
@pytest.mark.filterwarnings("ignore::UserWarning")
def test_check_media_rejects_truncated_document(tmp_path, name):
    path = save_pages(tmp_path / name)
    path.write_bytes(path.read_bytes()[: path.stat().st_size // 2])
    with pytest.raises(InputError, match=r"damaged|cannot be read"):
        check_media(path)


def test_load_media_skips_tiff_thumbnail(tmp_path):
    thumbnail = Image.new("RGB", (10, 10))
    thumbnail.encoderinfo = {"tiffinfo": {254: 1}}
    Image.new("RGB", (80, 80)).save(tmp_path / "a.tif", save_all=True, append_images=[thumbnail])
    assert [image.width for image in load_media(tmp_path / "a.tif").images] == [80]


def test_load_media_splits_long_pdf_page(tmp_path):
    make_page(300, 1500).save(tmp_path / "a.pdf")
    images = load_media(tmp_path / "a.pdf").images
    assert (len(images), images[0].width) == (6, pytest.approx(1280, abs=1))


def test_load_media_reports_pdf_password(tmp_path):
    path = save_pages(tmp_path / "a.pdf")
    encryption = b"/Encrypt<</Filter/Standard/V 1/R 2/P -4/O(%s)/U(%s)>>" % (b"o" * 32, b"u" * 32)
    path.write_bytes(path.read_bytes().replace(b"trailer\n<<", b"trailer\n<<" + encryption))
    with pytest.raises(InputError, match="password"):
        load_media(path)


def write_gradient_pdf(path, fill_count):
    """Write a one-page PDF that fills the whole page with a radial gradient `fill_count` times."""
    function = "<</FunctionType 2/Domain[0 1]/C0[1 0 0]/C1[0 0 1]/N 1>>"
    shading = f"<</ShadingType 3/ColorSpace/DeviceRGB/Coords[0 0 0 0 0 900]/Function{function}>>"
    content = "/S sh " * fill_count
    path.write_text(
        "%PDF-1.4\n1 0 obj<</Type/Catalog/Pages 2 0 R>>endobj\n"
        "2 0 obj<</Type/Pages/Kids[3 0 R]/Count 1>>endobj\n"
        "3 0 obj<</Type/Page/Parent 2 0 R/MediaBox[0 0 600 600]/Contents 4 0 R"
        f"/Resources<</Shading<</S{shading}>>>>>>endobj\n"
        f"4 0 obj<</Length {len(content)}>>stream\n{content}\nendstream endobj\n"
        "trailer<</Root 1 0 R>>\n"
    )
    return path


def test_load_media_stops_slow_pdf_at_time_limit(tmp_path, monkeypatch):
    [image] = load_media(write_gradient_pdf(tmp_path / "fast.pdf", 1)).images
    assert image.decode().getpixel((0, image.height - 1)) == pytest.approx((255, 0, 0), abs=8)
    monkeypatch.setattr(limits, "PDF_TIME", limits.Limit(3, unit="seconds", advice="export it"))
    with pytest.raises(InputError, match=r"time to read slow\.pdf is over the limit of 3 seconds"):
        load_media(write_gradient_pdf(tmp_path / "slow.pdf", 2000))
