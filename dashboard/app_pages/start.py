from dashboard.sections.demo_cards import demo_cards

demo_cards(then="app_pages/grow.py")
