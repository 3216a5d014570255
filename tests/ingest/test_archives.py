import io
import tarfile
import zipfile

from PIL import Image

from graphfnd.ingest import limits
from tests.helpers import assert_refused, load, stories, write

TABLE = b"id,text\n1,Words\n"


def test_no_member_lands_outside(project, tmp_path):
    with tarfile.open(tmp_path / "a.tar.gz", "w:gz") as archive:
        link = tarfile.TarInfo("link")
        link.type, link.linkname = tarfile.SYMTYPE, str(tmp_path)
        archive.addfile(link)
        names = [
            "news.csv",
            "link/escaped.bin",
            f"{tmp_path}/escaped.bin",
            "../" * 20 + f"{tmp_path}/escaped.bin",
            "__MACOSX/x.csv",
        ]
        for name in names:
            member = tarfile.TarInfo(name)
            member.size = len(TABLE)
            archive.addfile(member, io.BytesIO(TABLE))
    report = project.ingest("table", tmp_path / "a.tar.gz")
    assert not (tmp_path / "escaped.bin").exists()
    assert len(report.rejected) == 3 and list(stories(project)) == ["1"]


def test_an_archive_that_expands_too_far_is_refused(project, cli, tmp_path, monkeypatch):
    monkeypatch.setattr(limits, "EXPANSION_ALLOWANCE", 1 << 20)
    with zipfile.ZipFile(tmp_path / "a.zip", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("news.csv", bytes(20 << 20))
    assert_refused(cli(project, "ingest", "table", tmp_path / "a.zip"), "a.zip", "past the limit")


def test_a_damaged_archive_is_named(project, cli, tmp_path):
    assert_refused(
        cli(project, "ingest", "pheme", write(tmp_path / "a.tar.xz", b"not an archive")), "a.tar.xz", "damaged"
    )


def test_a_picture_with_too_many_pixels_is_left_out(project, tmp_path):
    Image.new("1", (10_000, 9_000)).save(tmp_path / "huge.png")
    report = load(project, [{"id": "1", "text": "Words", "image": str(tmp_path / "huge.png")}])
    assert "pixels" in report.rejected[0].reason and stories(project)["1"]["image"] is None
