"""Turns a CSV file of sales into Parquet, and checks the result: `to_parquet.py CSV_URI PARQUET_URI`."""

import sys

from pyspark.sql import SparkSession


def totals(sales):
    return dict(sales.groupBy("city").sum("amount").collect())


source, target = sys.argv[1:]
spark = SparkSession.builder.appName("to_parquet").getOrCreate()
sales = spark.read.csv(source, schema="day DATE, city STRING, amount INT", header=True, mode="FAILFAST")
sales.write.mode("overwrite").partitionBy("city").parquet(target)

written = totals(spark.read.parquet(target))
if written != totals(sales):
    sys.exit(f"The totals in {target} differ from those in {source}.")
for city, total in sorted(written.items()):
    print(f"Total for {city}: {total}")
