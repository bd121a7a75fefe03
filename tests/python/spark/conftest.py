"""One small real cluster for all the tests, with two executor processes. It serves a classic session and a client of
Spark Connect, on the loopback address only.
"""

import os
import socket
import sys

import pytest

LOOPBACK = "127.0.0.1"


@pytest.fixture(scope="session")
def spark(tmp_path_factory):
    import pyspark
    from pyspark.sql import SparkSession

    folder = tmp_path_factory.mktemp("spark")
    with socket.create_server((LOOPBACK, 0)) as free:
        port = free.getsockname()[1]
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("SPARK_HOME", os.path.dirname(pyspark.__file__))
        patch.setenv("SPARK_SCALA_VERSION", "2.13")
        patch.setenv("SPARK_LOCAL_IP", LOOPBACK)
        patch.setenv("SPARK_LOCAL_HOSTNAME", LOOPBACK)
        patch.setenv("SPARK_LOCAL_DIRS", str(folder))
        patch.setenv("PYSPARK_PYTHON", sys.executable)
        settings = {
            "spark.master": "local-cluster[2,1,2048]",
            "spark.driver.host": LOOPBACK,
            "spark.driver.bindAddress": LOOPBACK,
            "spark.driver.maxResultSize": "2m",
            "spark.plugins": "org.apache.spark.sql.connect.SparkConnectPlugin",
            "spark.connect.grpc.binding.address": LOOPBACK,
            "spark.connect.grpc.binding.port": port,
            "spark.ui.enabled": False,
            "spark.ui.showConsoleProgress": False,
            "spark.log.level": "OFF",
            "spark.sql.shuffle.partitions": 4,
            "spark.sql.warehouse.dir": str(folder / "warehouse"),
        }
        session = SparkSession.builder.config(map=settings).getOrCreate()
        yield session
        session.stop()


@pytest.fixture(scope="session")
def connect(spark):
    from pyspark.sql.connect.session import SparkSession

    port = spark.conf.get("spark.connect.grpc.binding.port")
    # The builder would make every later session of this process a remote one.
    session = SparkSession(connection=f"sc://{LOOPBACK}:{port}")
    yield session
    session.client.release_session()
    session.client.close()


@pytest.fixture(params=["spark", "connect"], ids=["classic", "connect"])
def either(request):
    return request.getfixturevalue(request.param)
