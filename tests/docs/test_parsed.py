"""Every command that the docs show passes the parser. `./dev test-docs` runs them too."""

import unittest

from docs.shown import PAGES, complaints, shown_in


class Parsed(unittest.TestCase):
    def test_every_command_of_the_docs_is_understood(self):
        shown = [each for page in PAGES for each in shown_in(page)]
        self.assertGreater(len(shown), 100)
        wrong = [f"{each}\n{why}" for each in shown for why in complaints(each.text)]
        self.assertFalse(wrong, "\n".join(wrong))

    def test_mistakes_are_found_wherever_they_stand(self):
        for text in ("cyclops reprot", "cyclops report -i a.data b.data --stdoi", "./dev tset",
                     "cyclops record -o - true | cyclops script --max-stack many",
                     "sudo cyclops mem record --ldlat 3 --nonsense -- true"):
            with self.subTest(text):
                self.assertEqual(len(list(complaints(text))), 1)

    def test_the_options_of_a_measured_program_are_its_own(self):
        self.assertEqual(list(complaints("cyclops stat -e cs make --nonsense")), [])
