"""The built-in cohorts, and downloading a recipe's files."""

import hashlib
import tempfile
import zipfile
import zlib
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path, PurePosixPath
from urllib.parse import urlsplit

import pandas as pd

from evisynth.audit.reading.assemble import SUFFIXES, data_folder, find_file
from evisynth.audit.reading.recipe import Download, Recipe, built_in_recipes, read_recipe
from evisynth.audit.reading.source import fits, read_source
from evisynth.errors import SynthError
from evisynth.tabular.files import FilePath
from evisynth.tabular.limits import MAX_BYTES, check_limit

_TIMEOUT = 60


@dataclass(frozen=True)
class Fetched:
    folder: Path
    downloaded: list[Path]
    present: list[Path]
    credit: str


def list_cohorts(data: FilePath | None = None) -> pd.DataFrame:
    """The built-in recipes. `ready` says whether the files that an audit needs are in the folder."""
    rows = []
    for name, file in built_in_recipes().items():
        recipe = read_recipe(name)
        folder = data_folder(recipe, data)
        ready = all(
            find_file(stem, folder, recipe) for part in recipe.parts if not part.on_demand for stem in part.files
        )
        about = {"name": name, "title": recipe.title, **recipe.expect}
        rows.append(about | {"ready": ready, "folder": str(folder), "credit": recipe.credit, "file": str(file)})
    return pd.DataFrame(rows)


def fetch_cohort(
    recipe: FilePath,
    data: FilePath | None = None,
    *,
    mirror: str | None = None,
    progress: Callable[[int, int], None] | None = None,
) -> Fetched:
    """Download each file of a recipe that the folder lacks. A file appears only once it is whole and readable."""
    chosen = read_recipe(recipe)
    folder = data_folder(chosen, data)
    stems = list(dict.fromkeys(stem for part in chosen.parts for stem in part.files))
    found = {stem: find_file(stem, folder, chosen) for stem in stems}
    wanted = {stem: _download_for(stem, chosen) for stem in stems if found[stem] is None}
    downloaded: list[Path] = []
    for stem, download in wanted.items():
        if progress:
            progress(len(downloaded), len(wanted))
        downloaded.append(_fetch(stem, download, folder, mirror))
    return Fetched(folder, downloaded, [file for file in found.values() if file], chosen.credit)


def _download_for(stem: str, recipe: Recipe) -> Download:
    if Path(stem).name != stem:
        raise SynthError(f'Recipe {recipe.name}: "{stem}" is a path. A file to download is named without a folder.')
    for download in recipe.downloads:
        if fits(stem, download.files):
            return download
    raise SynthError(f'Recipe {recipe.name} has no [[download]] for "{stem}".')


def _fetch(stem: str, download: Download, folder: Path, mirror: str | None) -> Path:
    url = download.url.replace("{file}", stem)
    path = urlsplit(url).path
    if mirror:
        url = mirror.rstrip("/") + path
    if not url.lower().startswith(("http://", "https://")):
        raise SynthError(f"{url} is not an http or https address.")
    member = download.member and download.member.replace("{file}", stem)
    suffix = max((each for each in SUFFIXES if (member or path).lower().endswith(each)), key=len, default=".csv")
    target = folder / (stem if stem.lower().endswith(SUFFIXES) else stem + suffix)

    folder.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(prefix=".fetching-", dir=folder) as scratch:
        file = Path(scratch) / target.name
        _retrieve(url, file)
        if member:
            file.write_bytes(_unzipped(file, member, url))
        _check(file, download, url)
        file.rename(target)
    return target


def _retrieve(url: str, file: Path) -> None:
    import pooch

    pooch.get_logger().setLevel("WARNING")
    try:
        pooch.retrieve(url, None, file.name, file.parent, downloader=pooch.HTTPDownloader(timeout=_TIMEOUT))
    except (OSError, ValueError) as error:  # the errors of `requests` are among these
        status = getattr(getattr(error, "response", None), "status_code", None)
        cause = f"the server answered {status}" if status else getattr(error, "strerror", None) or type(error).__name__
        raise SynthError(
            f"Cannot download {url}: {cause}. Files already fetched are kept, so try again, "
            f"or save it yourself as {file.parent.parent / file.name}."
        ) from error


def _unzipped(file: Path, member: str, url: str) -> bytes:
    try:
        with zipfile.ZipFile(file) as archive:
            for entry in archive.infolist():
                if PurePosixPath(entry.filename).name.lower() == member.lower():
                    check_limit(member, entry.file_size, MAX_BYTES, "bytes after decompression")
                    return archive.read(entry)
    except (zipfile.BadZipFile, zlib.error, EOFError) as error:
        raise SynthError(f"{url} is not a whole zip archive, so nothing was saved.") from error
    raise SynthError(f"{url} does not hold {member}, so nothing was saved.")


def _check(file: Path, download: Download, url: str) -> None:
    with file.open("rb") as stream:
        if download.sha256 and hashlib.file_digest(stream, "sha256").hexdigest() != download.sha256.lower():
            raise SynthError(f"{url} does not match the recipe's checksum, so it was not saved.")
        stream.seek(0)
        # Publishers and proxies answer a moved address with a page, and call it a success.
        if stream.read(200).lstrip().startswith(b"<"):
            raise SynthError(f"{url} is a web page and not data, so it was not saved. The file may have moved.")
    read_source(file)
