from webstack_common.words import split_words


def test_a_latin_text_splits_alike_beside_another_script():
    text = " ".join(f"a{chr(point)}b" for point in range(0x2800)).split(" ")
    for word in text:
        assert [*split_words(word), "я"] == split_words(f"{word} я"), word
