testthat::test_check("kincc")
