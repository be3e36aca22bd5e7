from .reading.recognition import read_table as read_table
