use crate::prelude::*;
use crate::testing::{call, check};

#[test]
fn rsadecrypt_reads_each_form_of_key() {
    let ciphertext = concat!(
        "aOGKqNCuT8Ar6jSpC9IU+zOR5XnRCmoZbbhQ8/tzR0XnmDio8tFeBoSYC2b/8FIsYYHsom8/roCOzSlTGnTO/R",
        "F0yuIG5yUnc9fcL1/RbNbMFsnphkNSrk0tjxj4pJN4FDdl5NmHIjfbuquzO/6iQMWqX9nLttgip/4tgRF7GCg=",
    );
    for key in [include_str!("rsa_pkcs1.txt"), include_str!("rsa_pkcs8.txt"), include_str!("rsa_openssh.txt")]
    {
        let decrypt = |ciphertext: &str| call("rsadecrypt", &[Value::string(ciphertext), Value::string(key)]);
        assert_eq!(decrypt(ciphertext).unwrap(), Value::string("tofu é"));
        assert!(decrypt("YWJj").is_err() && decrypt("").is_err() && decrypt(&"/".repeat(400)).is_err());
    }
}

#[test]
fn bytes() {
    check(&[
        (r#"base64decode("Y\r\nR==")"#, r#""a""#),
        (r#"base64decode("YWI")"#, "error"),
        (r#"base64gunzip("")"#, "error"),
        (r#"urlencode("a é~")"#, r#""a+%C3%A9~""#),
        (r#"urldecode("%e9a+")"#, r#""\ufffda ""#),
        (r#"urldecode("%4")"#, "error"),
        (r#"textencodebase64("", "UTF-16")"#, r#""/v8=""#),
        (r#"textencodebase64("é", " cp437 ")"#, r#""gg==""#),
        (r#"textencodebase64("日", "Shift_JIS")"#, r#""k/o=""#),
        (r#"textencodebase64("a", "cp1252")"#, "error"),
        (r#"textdecodebase64("//5hAA==", "UTF-16")"#, r#""a""#),
        (r#"textdecodebase64("//5hAA==", "UTF-16LE")"#, r#""\ufeffa""#),
        (r#"textdecodebase64("gQ==", "latin5")"#, r#""\u0081""#),
        (r#"textdecodebase64("gQ==", "latin2")"#, "error"),
        (r#"md5("abc")"#, r#""900150983cd24fb0d6963f7d28e17f72""#),
        (r#"base64sha256("abc")"#, r#""ungWv48Bz+pBQUDeXa4iI7ADYaOWF3qctBD/YfIAFa0=""#),
        (r#"uuidv5("dns", "www.example.com")"#, r#""2ed6657d-e927-568b-95e1-2665a8aea6a2""#),
        (r#"uuidv5("{6ba7b811-9dad-11d1-80b4-00c04fd430c8}", "a")"#, r#"uuidv5("url", "a")"#),
        (r#"uuidv5("6ba7b8119-dad-11d1-80b4-00c04fd430c8", "a")"#, "error"),
    ]);
}

#[test]
fn json_and_csv() {
    check(&[
        (
            r#"jsonencode({ b = ["<\u2028", null], a = 1e21 })"#,
            r#""{\"a\":1000000000000000000000,\"b\":[\"\\u003c\\u2028\",null]}""#,
        ),
        (r#"startswith(jsonencode([unknown.any]), "[")"#, "true"),
        (r#"jsondecode("\"\\ud800\\u0041\\ud83d\\ude00\"")"#, r#""\ufffdA😀""#),
        (r#"jsondecode("{\"a\": [1], \"a\": [2]}")"#, "{ a = [2] }"),
        (r#"jsondecode("{\"a\": null, \"a\": 1}")"#, "error"),
        (r#"jsondecode("[1]]")"#, "[1]"),
        (r#"jsondecode("[1,]")"#, "error"),
        (r#"jsondecode("01")"#, "error"),
        (r#"jsondecode("\"\t\"")"#, "error"),
        (r#"jsondecode(format("1 %s", unknown.string))"#, "unknown.number"),
        (r#"csvdecode("b,a\r\n\n\"x\"\"\r\ny\",\r")"#, r#"tolist([{ a = "", b = "x\"\ny" }])"#),
        (r#"csvdecode("a\nx\"y")"#, "error"),
        (r#"csvdecode("a\n\"x\"y")"#, "error"),
        (r#"csvdecode("a\n1,2")"#, "error"),
    ]);
}

#[test]
fn variable_files() {
    check(&[
        (
            r#"provider::terraform::encode_expr({ "1a" = 3, a = [1, []], b = [{ x = 1, yy = {} }, { z = null }] })"#,
            r#""{\n  \"1a\" = 3\n  a    = [1, []]\n  b = [{\n    x  = 1\n    yy = {}\n    }, {\n    z = null\n  }]\n}""#,
        ),
        (r#"provider::terraform::encode_expr([unknown.any])"#, "unknown.string"),
        (r#"provider::terraform::encode_tfvars({ a = 1, bb = "\n" })"#, r#""a  = 1\nbb = \"\\n\"\n""#),
        ("provider::terraform::encode_tfvars({})", r#""""#),
        (r#"provider::terraform::encode_tfvars({ "a b" = 1 })"#, "error"),
        (r#"provider::terraform::decode_tfvars("a = [1]\nb = null")"#, "{ a = [1], b = null }"),
        (r#"provider::terraform::decode_tfvars("a {}")"#, "error"),
    ]);
}
