import io
import json

import numpy as np
import pytest
import torch
from PIL import ExifTags, Image
from torchvision import transforms

from graphfnd.encode import hub, resnet
from graphfnd.encode.encoders import Encoders
from graphfnd.encode.pixels import read_pixels
from graphfnd.encode.pretrained import IMAGE_MODEL, IMAGE_REVISION
from graphfnd.place import Place
from tests.helpers import picture, write

DRAWING = np.kron(np.random.default_rng(0).integers(0, 2, (6, 9)), np.full((10, 10), 255)).astype(np.uint8)


def pixels(image, **options):
    image.save(file := io.BytesIO(), "PNG", **options)
    return read_pixels(file)


def test_vectors_follow_the_weights_config_and_a_corrupt_file_counts_as_missing(tmp_path, caplog):
    config = json.loads(hub.file(IMAGE_MODEL, "config.json", IMAGE_REVISION).read_text())["pretrained_cfg"]
    side, resampling = config["input_size"][-1], transforms.InterpolationMode(config["interpolation"])
    good = picture(tmp_path / "images/good.jpeg")
    cut = transforms.CenterCrop(side)(transforms.Resize(int(side / config["crop_pct"]), resampling)(Image.open(good)))
    np.testing.assert_allclose(read_pixels(good), np.asarray(cut).astype(int), atol=1)

    write(tmp_path / "images/bad.jpeg", b"not a picture")
    vectors = Encoders(Place(str(tmp_path))).pictures(["good.jpeg", None, "bad.jpeg"])
    plain = resnet.pretrained()(transforms.Normalize(config["mean"], config["std"])(transforms.ToTensor()(cut))[None])
    assert torch.cosine_similarity(plain, torch.tensor(vectors[:1])) > 0.98
    assert not vectors[1:].any() and "bad.jpeg" in caplog.text


def test_a_picture_is_read_as_a_person_sees_it():
    upright, exif = pixels(Image.fromarray(DRAWING)), Image.Exif()
    exif[ExifTags.Base.Orientation] = 6
    assert (pixels(Image.fromarray(np.rot90(DRAWING)), exif=exif) == upright).all()
    assert (pixels(Image.fromarray(DRAWING), exif=b"Exif\0\0damaged") == upright).all()
    grey = DRAWING // 2 + 40
    assert (pixels(Image.fromarray(grey.astype(np.uint16) * 257)) == pixels(Image.fromarray(grey))).all()


@pytest.mark.parametrize("ink", [0, 255])
def test_ink_on_a_transparent_ground_stays_visible(ink):
    image = Image.new("RGBA", DRAWING.shape[::-1], (ink,) * 3)
    image.putalpha(Image.fromarray(np.uint8(255) * (ink == DRAWING)))
    assert (pixels(image) == pixels(Image.fromarray(DRAWING))).all()
