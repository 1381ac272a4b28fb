import numpy as np
import pytest

from textbook_vision.csv_files import read_column


@pytest.mark.parametrize(
    "text",
    [
        "day,rain\n1,0.5\n2,\n3,7\n",
        '\ufeffRain ,day\r\n"0.5",1\r\nNA,2\r\n7,3\r\n,\r\n',
        "My garden\n\nday, rain\n1, 0.5\n\n2,\n3, 7",
        "day;rain\n1;0.5\n2;\n3;7",
        "day\train\n1\t0.5\n2\t\n3\t7",
        "rain\n0.5\n\n7\n\n",
    ],
)
def test_files_as_people_save_them(text, tmp_path):
    (tmp_path / "a.csv").write_bytes(text.encode())
    np.testing.assert_array_equal(read_column(tmp_path / "a.csv", "rain"), [0.5, np.nan, 7])


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"day;rain\n1;0,5", "rain is '0,5'"),
        (b"day,snow\n1,0", "no column 'rain'"),
        (b"day,rain\n1,2\nTotal,2", "line 3 does not look"),
        (b"day,rain\n1,2\nend", "line 3 does not look"),
        (b"day,rain\n1,0,5", "line 2 has more cells"),
        (b'day,rain\n1,"1,234"', "line 2: rain is '1,234'"),
        (b"rain,rain\n1,2", "several columns"),
        ("rain\n1".encode("utf-16"), "UTF-8"),
    ],
)
def test_doubtful_files_get_a_message(content, message, tmp_path):
    (tmp_path / "a.csv").write_bytes(content)
    with pytest.raises(ValueError, match=message):
        read_column(tmp_path / "a.csv", "rain")
