"""Tables as people save them give the clean file's values, or a message that names the cause."""

import unittest

from support import Case

CLEAN = "0.5,-12.25,3\n1,7,0.125\n2.5,1234.5,4\n"
NAMED = "time,value,error\n" + CLEAN


def labelled(label):
    return "".join(label.format(i) + row for i, row in enumerate(CLEAN.splitlines(True), 1))


SAME = {
    "no header": CLEAN,
    "Windows": "\ufeff" + NAMED.replace("\n", "\r\n"),
    "old Mac, unended": NAMED.replace("\n", "\r").rstrip(),
    "decimal commas": NAMED.replace(",", ";").replace(".", ","),
    "tabs, decimal commas": NAMED.replace(",", "\t").replace(".", ","),
    "aligned": " " + NAMED.replace(",", " \t  ").replace("\n", " \n  "),
    "spaces after commas": NAMED.replace(",", ", "),
    "no-break spaces": NAMED.replace(",", ",\u00a0"),
    "quoted": '"Time","VALUE","Error"\n"0,5","-12,25",3\n1,7,"0,125"\n"2,5","1234,5",4\n',
    "preamble": 'Run 7, north\n# a "comment\nSamples,3\n\n' + NAMED + "\n,,\n# end\n",
    "title, no header": "Results of Monday\n" + CLEAN,
    "padded title": "Results,,,\n" + NAMED.replace("\n", ",\n"),
    "units": NAMED.replace("error\n", "error\n(s),[V],[V]\n"),
    "header in a comment": "# error value time\n3 -12.25 0.5\n0.125 7 1\n4 1234.5 2.5\n",
    "aliases": 'magerr,mag,t,note\n3,-12.25,0.5,a\n0.125,7,1,b\n4,1234.5,2.5,"c,\nd"\n',
    "row numbers": ",t,height,err\n0,0.5,-12.25,3\n1,1,7,0.125\n2,2.5,1234.5,4\n",
    "missing values": NAMED + "3,,1\n4,NaN,1\n#N/A,1,1\n",
    "spaces, decimal commas": CLEAN.replace(",", " ").replace(".", ","),
    "bars, decimal commas": labelled("a{},").replace(",", "|").replace(".", ","),
    "spaces, labels, decimal commas": labelled("a{},").replace(",", " ").replace(".", ","),
    "commas and tabs": NAMED.replace(",", ",\t"),
    "bars": NAMED.replace(",", "|"),
    "spaces in labels": "Sales 2020\nthe period,time,value,error\n" + labelled("2020 Q{},"),
    "spaces in labels, no header": labelled("2020 Q{},"),
    "separators in labels": labelled("a;b|{}c,"),
    "labels with a hash": "tag,time,value,error\n#not a row\n" + labelled("#{},"),
    "labels with a hash, no header": labelled("#a{},"),
    "a row made a comment": NAMED.replace("1,7", "#9,9,9\n# 8,8,8\n1,7"),
    "many comments": "#size 9 9 9 9\n" * 9 + CLEAN.replace(",", " ") + "#end\n" * 5,
    "header after a hash": "#error,value,time\n3,-12.25,0.5\n0.125,7,1\n4,1234.5,2.5\n",
    "identifiers": "time,Star_ID,height,error\n0.5,7,-12.25,3\n1,8,7,0.125\n2.5,9,1234.5,4\n",
    "R": '"t" "height" "err"\n' + labelled('"{}",').replace(",", " "),
    "R, named rows": '"t"\t"height"\t"err"\n' + labelled('"row {}",').replace(",", "\t"),
    "totals": NAMED + "Total,1229.25,7.125\n",
}
REFUSED = {
    "": "is empty",
    "time,value\n": "no rows of data",
    NAMED.replace("-12.25", "about 12"): "line 2, column 'value': 'about 12' is not a number",
    CLEAN.replace("0.5", "half", 1): "line 1 could name the columns or hold data",
    NAMED.replace("7", "inf"): "line 3.*infinite",
    NAMED + "3,4\n": "line 5 has 2 fields, but line 1 has 3",
    NAMED.replace("1234.5", '"1,234.5"'): "line 4.*thousands",
    "time\tvalue\n1\t1,234\n2\t987\n": "line 2.*'1,234' is ambiguous",
    "time;value\n1;1.234\n2;987\n": "line 2.*ambiguous; give --decimal point",
    "time,value\n1,5,2,5\n2,5,3,5\n": "2 names, but the rows have 4",
    NAMED + '3,"4,5\n': "line 5: a quote",
    "time;value\n1;1,303\n2;985\n": "line 2.*'1,303' is ambiguous; give --decimal",
    "time\tvalue\n1\t1.303\n2\t985\n": "line 2.*'1.303' is ambiguous; give --decimal",
    "Country,2019,2020\nA,1,3\nB,2,2\n": "line 1 could name.*--header 1 or --header 0",
    "Table 3\nid;2019;2020\n7;1;3\n8;2;2\n": "line 2 could name",
    "site,2024-01-01,2024-02-01\nA,1,3\nB,2,2\n": "line 1 could name",
    "sample,400.5,410,425\nA,1,3,2\nB,2,2,5\n": "line 1 could name",
    "t value\n1 0.5 3\n2 0.7 4\n": "2 names, but the rows have 3 fields.*--header 1",
    "value\n1 3\n2 4\n": "1 name, but the rows have 2 fields",
    "value\n1,5\n2,25\n": "1 name, but the rows have 2 fields.*--decimal comma",
    "period,value\n2020 1,3\n2020 2,4\n": "1 name, but the rows have 2 fields.*--separator",
    "date,value\n19900107,1\n19900231,2\n19900301,3\n": "line 3.*not an ISO date",
    "time,value\ns,V\n1,2\n3,4\n": "line 1 or line 2.*--header",
    "time,value\n01/02/2024,1\n02/02/2024,2\n": "line 2.*ISO date",
    "value\nabout 5\n6\n7\n": "line 1 or line 2",
    "time,a,b\n" + CLEAN: "more than one column could do; give --value",
    "time,value,Value\n" + CLEAN: "columns 2 and 3 are both named",
    NAMED.encode("utf-16"): "not a table in UTF-8",
    b"time,value,\xb5m\n" + CLEAN.encode(): "line 1.*not UTF-8",
}


class Tables(Case):
    def test_other_spellings_give_the_same_values(self):
        for name, text in SAME.items():
            with self.subTest(name):
                self.assertEqual(self.call("-", feed=text.encode())[0], CLEAN)

    def test_faults_and_ambiguities_are_named(self):
        for text, cause in REFUSED.items():
            with self.subTest(cause):
                self.assert_refused([self.save(text)], "input.*" + cause)

    def test_options_settle_ambiguities(self):
        for text, words, wanted in [
            ("time\tvalue\n1\t1,234\n", ["--decimal", "comma"], "1,1.234\n"),
            ("value,time\nV,s\n1,2\n", ["--header", 1], "2,1\n"),
            ("a:b:c\n1:2:3\n", ["--separator", ":", "--time", "C", "--value", 1], "3,1\n"),
            ("time;value\n1;1,303\n2;985\n", ["--decimal", "comma"], "1,1.303\n2,985\n"),
            ("Land,2019,2020\nA,1,3\n", ["--header", 1], "1,3\n"),
            ("A,2019,2020\nB,1,3\n", ["--header", 0], "2019,2020\n1,3\n"),
            ("t y\n1 0.5 3\n2 0.7 4\n", ["--header", 1], "0.5,3\n0.7,4\n"),
            ("1,2,3\n", ["--error", "none"], "1,2\n"),
        ]:
            self.assertEqual(self.call(*words, self.save(text))[0], wanted)

    def test_dates_groups_and_the_summary(self):
        text = "Date,group,y,who\n1970-01-02,NA,1,a\n1970-01-01T12:00Z,07,2,b\n1970-01-04,7,3,c\n"
        out, err = self.call(self.save(text + "1970-01-05,NA,4,d\n1970-01-06,,5,e\n"))
        self.assertEqual(out, "1,1,0\n0.5,2,1\n3,3,2\n4,4,0\n")
        for words in "value from column 'y'", "not used: 'who'", "1 row .* line 6", "the day":
            self.assertRegex(err, words)

    def test_dates_without_days_or_hyphens(self):
        for times, days in [
            (["1970-01", "1970-02", "1971-01"], [0, 31, 365]),
            (["197001", "197002", "197101"], [0, 31, 365]),
            (["19700131", "19700201", "19710101"], [30, 31, 365]),
            (["197001311200", "197002010600"], [30.5, 31.25]),
            (["19700131", "19700132", "19700133"], [19700131, 19700132, 19700133]),
        ]:
            out = self.call(self.save("date,y\n" + "".join(f"{t},1\n" for t in times)))[0]
            self.assertEqual(out, "".join(f"{day},1\n" for day in days))

    def test_a_doubtful_number_matters_only_where_it_is_read(self):
        self.assertEqual(self.call(self.save("time;value;people\n1;2;1,303\n"))[0], "1,2\n")

    def test_whatever_is_left_out_is_counted(self):
        text = "Title\nid,time,value\nx,NA,NA\n,,\ny,1,2\n# z,3,4\n\nw,5,6\nTotal,6,8\n\n"
        out, err = self.call(self.save(text))
        self.assertEqual(out, "1,2\n5,6\n")
        for words in "2 lines of text and 2 empty rows", "1 row .* line 3", "line 9.*totals":
            self.assertRegex(err, words)

    def test_a_long_pipe(self):
        text = "".join(f"{i},{i}.5\n" for i in range(40_000))
        self.assertEqual(self.call("-", feed=text.replace(",", " ").encode())[0], text)


unittest.main()
