from matchbox.report.tables.accuracy import Estimate as Estimate
